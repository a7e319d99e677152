import { sh } from '../../model/shell.ts';
import { storageVersion, type Crd } from '../../model/snapshot/crd.ts';

/**
 * Moves every managedFields entry that is in none of the `kept` versions to the storage version. Clearing
 * the entries would be shorter, but the next apply would then conflict on each field that it changes.
 */
export function relabelManagedFields(crd: Crd, kept: string[]): string {
  const apiVersion = (version: string): string => JSON.stringify(`${crd.spec.group}/${version}`);
  const operation = `{"op":"replace","path":"/metadata/managedFields/{{$i}}/apiVersion","value":${apiVersion(storageVersion(crd))}}`;
  const template =
    '{{range .items}}{{.metadata.name}} {{or .metadata.namespace "default"}} {{range $i, $e := .metadata.managedFields}}' +
    `{{if not (eq $e.apiVersion ${kept.map(apiVersion).join(' ')})}},${operation}{{end}}{{end}}{{println}}{{end}}`;
  // One patch for each object, so that no entry can move between two of them.
  const patch = sh`kubectl patch ${crd.metadata.name} "$name" -n "$ns" --type=json -p "[\${ops#,}]"`;
  const list = sh`kubectl get ${crd.metadata.name} -A -o ${`go-template=${template}`}`;
  return `${list} | while read -r name ns ops; do [ -z "$ops" ] || ${patch}; done`;
}
