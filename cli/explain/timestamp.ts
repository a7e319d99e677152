/** klog leaves the year out, so such a time is kept as text that sorts, with its place in a year beside it. */
export interface LogTime {
  text: string;
  ms: number;
}

const ISO = /(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d)(?:[.,]\d+)? ?(Z|[+-]\d\d:?\d\d)?/;
const KLOG = /(?:^|\s)[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d)\.\d+ /;
const EPOCH = /(?:"(?:ts|time|timestamp)":\s*|^)(\d\.\d+e\+0?9|\d{10}(?:\.\d+)?|\d{13})(?=[\s,}])/;
/** A leap year, so that every klog date exists. */
const ANY_YEAR = 2000;

/** The line's own time: the first one in it, since an error further on may quote another. */
export function timeOf(line: string): LogTime | undefined {
  const [first] = [ISO, KLOG, EPOCH]
    .flatMap((pattern) => {
      const match = pattern.exec(line);
      return match &&
        !/current time $/.test(line.slice(0, match.index)) &&
        !/ is (after|before) $/.test(line.slice(0, match.index))
        ? { pattern, match }
        : [];
    })
    .sort((a, b) => a.match.index - b.match.index);
  if (!first) return undefined;

  const [, a = '', b = '', c = '', d = '', zone = 'Z'] = first.match;
  if (first.pattern === KLOG) return valid(Date.parse(`${ANY_YEAR}-${a}-${b}T${c}Z`), `${a}-${b} ${c}`);
  if (first.pattern === EPOCH)
    return valid(a.length === 13 && !a.includes('.') ? Number(a) : Number(a) * 1000);
  return valid(Date.parse(`${a}-${b}-${c}T${d}${zone.replace(/(\d\d):?(\d\d)/, '$1:$2')}`));
}

function valid(ms: number, text?: string): LogTime | undefined {
  return Number.isNaN(ms)
    ? undefined
    : { ms, text: text ?? new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z') };
}
