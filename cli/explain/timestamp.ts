export interface LogTime {
  text: string;
  ms: number;
  /** klog leaves the year out, so its times compare only with each other. */
  clock: 'dated' | 'yearless';
}

/** Only a time in these places is the line's own: an error further on may quote a certificate's dates. */
const PLACE = /^\[?(?=\d)|(?:^|[\s{,])"?(?:ts|time|@?timestamp|asctime)(?:": ?|=)"?/;
const ISO = /^(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d)(?:[.,]\d+)? ?(Z|[+-]\d\d:?\d\d)?/;
const KLOG = /^[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d)\.\d+ /;
const EPOCH = /^(?:\d\.\d+e\+0?9|\d{10}(?:\d{3}){0,3}(?:\.\d+)?)(?=[\s,}"])/;
const CERTIFICATE_DATE = /^[\d:TZ+-]+(?: is\b|"?$)/;
/** A leap year, so that every klog date exists. */
const ANY_YEAR = 2000;

export function timeOf(line: string): LogTime | undefined {
  const klog = KLOG.exec(line);
  if (klog) {
    const [, month = '', day = '', time = ''] = klog;
    const ms = Date.parse(`${ANY_YEAR}-${month}-${day}T${time}Z`);
    return Number.isNaN(ms) ? undefined : { ms, text: `${month}-${day} ${time}`, clock: 'yearless' };
  }
  const place = PLACE.exec(line);
  // A wrapped line can begin with such a date.
  if (!place || CERTIFICATE_DATE.test(line)) return undefined;
  const ms = millisecondsOf(line.slice(place.index + place[0].length));
  return Number.isNaN(ms)
    ? undefined
    : { ms, text: `${new Date(ms).toISOString().slice(0, -5)}Z`, clock: 'dated' };
}

function millisecondsOf(text: string): number {
  const iso = ISO.exec(text);
  if (iso) {
    const [, year = '', month = '', day = '', time = '', zone = 'Z'] = iso;
    return Date.parse(`${year}-${month}-${day}T${time}${zone.replace(/(\d\d):?(\d\d)/, '$1:$2')}`);
  }
  // Loggers count seconds, or thousandths, millionths or billionths of one.
  let seconds = Number(EPOCH.exec(text)?.[0]);
  while (seconds >= 1e10) seconds /= 1000;
  return seconds * 1000;
}
