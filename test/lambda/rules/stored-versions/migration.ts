/** The command that moves the base snapshot's CRD to v2. */
export const migrating = (objects = 'widgets.v2.example.com') => [
  `kubectl annotate ${objects} --all --all-namespaces --overwrite eks-webhook-auditor/stored-as=v2 && ` +
    `kubectl patch crd/widgets.example.com --subresource=status --type=merge -p '{"status":{"storedVersions":["v2"]}}'`,
];
