import assert from 'node:assert/strict';

/** Does CloudFormation's part. `values` is keyed by logical id for a Ref, and by `id.Attribute` for a GetAtt. */
export function resolveIntrinsics(node: unknown, values: Record<string, string>) {
  const resolve = (child: unknown) => resolveIntrinsics(child, values);
  function lookUp(name: string) {
    assert(name in values, `no value was given for ${name}`);
    return values[name];
  }

  if (typeof node !== 'object' || node === null) return node;
  if (Array.isArray(node)) return node.map(resolve);
  if ('Ref' in node) return lookUp(String(node.Ref));
  if ('Fn::GetAtt' in node) return lookUp(resolve(node['Fn::GetAtt']).join('.'));
  if ('Fn::Sub' in node) {
    const [text, own = {}] = [resolve(node['Fn::Sub'])].flat();
    return text.replace(/\$\{([^}]+)\}/g, (_: string, name: string) => own[name] ?? lookUp(name));
  }
  if ('Fn::Select' in node) {
    const [index, list] = resolve(node['Fn::Select']);
    return list[index];
  }
  if ('Fn::Split' in node) {
    const [separator, text] = resolve(node['Fn::Split']);
    return text.split(separator);
  }
  if ('Fn::Join' in node) {
    const [separator, parts] = resolve(node['Fn::Join']);
    return parts.join(separator);
  }
  return Object.fromEntries(
    Object.entries(node).map(([key, value]) => {
      assert(!key.startsWith('Fn::'), `${key} is not supported`);
      return [key, resolve(value)];
    }),
  );
}
