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
    `kubectl get ${crd} -A -o 'go-template={{range .items}}{{$o := .metadata}}{{range $i, $e := $o.managedFields}}` +
    `{{if not (eq $e.apiVersion ${apiVersion})}}{{println $i $o.name (or $o.namespace "default")}}{{end}}{{end}}{{end}}'` +
    ` | sort -rn | while read -r i name ns; do kubectl patch ${crd} "$name" -n "$ns" --type=json` +
    ` -p '[{"op":"replace","path":"/metadata/managedFields/'"$i"'/apiVersion","value":${apiVersion}}]'; done`
  );
}
