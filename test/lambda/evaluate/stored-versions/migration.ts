/** The commands that move a CRD to `version`. The lab runs them; the defaults are the base snapshot's. */
export const migrating = (
  objects = 'widgets.v2.example.com',
  crd = 'widgets.example.com',
  version = 'v2',
) => [
  `kubectl annotate ${objects} --all --all-namespaces --overwrite eks-webhook-auditor/stored-as=${version} && ` +
    `kubectl patch crd/${crd} --subresource=status --type=merge -p '{"status":{"storedVersions":["${version}"]}}'`,
  relabelling(crd, version),
];

export function relabelling(crd = 'widgets.example.com', version = 'v2') {
  const apiVersion = `"${crd.replace(/^\w+\./, '')}/${version}"`;
  return (
    `kubectl get ${crd} -A -o 'go-template={{range .items}}{{.metadata.name}} {{or .metadata.namespace "default"}} ` +
    `{{range $i, $e := .metadata.managedFields}}{{if not (eq $e.apiVersion ${apiVersion})}},` +
    `{"op":"replace","path":"/metadata/managedFields/{{$i}}/apiVersion","value":${apiVersion}}{{end}}{{end}}{{println}}{{end}}'` +
    ` | while read -r name ns ops; do [ -z "$ops" ] || kubectl patch ${crd} "$name" -n "$ns" --type=json -p "[\${ops#,}]"; done`
  );
}
