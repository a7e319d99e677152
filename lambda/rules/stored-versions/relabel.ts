import { storageVersion, type Crd } from '../../snapshot/crd.ts';
import { sh } from '../shell.ts';

/**
 * Moves every managedFields entry that is in none of the `kept` versions to the storage version. Clearing
 * the entries would be shorter, but the next apply would then conflict on each field that it changes.
 */
export function relabelManagedFields(crd: Crd, kept: string[]): string {
  const apiVersion = (version: string): string => JSON.stringify(`${crd.spec.group}/${version}`);
  const template =
    '{{range .items}}{{$o := .metadata}}{{range $i, $e := $o.managedFields}}' +
    `{{if not (eq $e.apiVersion ${kept.map(apiVersion).join(' ')})}}{{println $i $o.name (or $o.namespace "default")}}` +
    '{{end}}{{end}}{{end}}';
  const before = '[{"op":"replace","path":"/metadata/managedFields/';
  const after = `/apiVersion","value":${apiVersion(storageVersion(crd))}}]`;
  return [
    sh`kubectl get ${crd.metadata.name} -A -o ${`go-template=${template}`}`,
    // Last entry first: two entries that become alike are merged, which moves those after them.
    'sort -rn',
    sh`while read -r i name ns; do kubectl patch ${crd.metadata.name} "$name" -n "$ns" --type=json -p ${before}"$i"${after}; done`,
  ].join(' | ');
}
