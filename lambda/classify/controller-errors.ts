import type { Classification } from './classification.ts';

interface ControllerError {
  pattern: RegExp;
  classify: (groups: (string | undefined)[]) => Omit<Classification, 'verdict'> & Partial<Classification>;
}

/** What any controller may log, from Go, client-go, controller-runtime or Knative. The first match wins. */
const CONTROLLER_ERRORS: ControllerError[] = [
  {
    pattern: /unable to return a response in the time allotted[^(]{0,80}\((?:get|list) /,
    classify: () => ({
      kind: 'read-timeout',
      verdict: 'unknown',
      cause:
        'A read timed out. Reads call no admission webhook, but may wait for a conversion webhook or an aggregated API.',
      nextStep: "Run `eks-webhook-auditor audit`. If it finds nothing, look at the control plane's load.",
    }),
  },
  {
    pattern:
      /request did not complete within|unable to return a response in the time allotted|failed to complete (?:mutation|validation) in \d|Timeout or abort while handling.{0,80}(?:POST|PUT|PATCH|DELETE)/,
    classify: () => ({
      kind: 'request-timeout',
      cause:
        'A request timed out in the API server. The usual cause is admission webhooks that cannot be reached: their timeouts add up, even when they fail open.',
      nextStep:
        "Run `eks-webhook-auditor audit` to find them, and allow their target ports from the cluster security group. If it finds none, look at the control plane's load.",
    }),
  },
  {
    // A loopback address is a port-forward on someone's own machine.
    pattern: /listen tcp[46]? (?!127\.|\[::1\])\S{0,45}:(\d{1,5}): bind: address already in use/,
    classify: ([port = '']) => ({
      kind: 'cannot-serve',
      cause:
        port === '10250'
          ? 'The server cannot start: on the host network or Fargate, port 10250 belongs to the kubelet.'
          : `The server cannot start: another process has port ${port}, as happens on the host network.`,
      nextStep:
        "Move it to a port that is free on the nodes, with the Service's targetPort, and allow that port from the cluster security group.",
    }),
  },
  {
    pattern: /listen tcp[46]? (?!127\.|\[::1\])\S{0,45}:(\d{1,4}): bind: permission denied/,
    classify: ([port = '']) => ({
      kind: 'cannot-serve',
      cause: `The server cannot start: its user may not listen on port ${port}.`,
      nextStep: "Move it to a port above 1023, with the Service's targetPort.",
    }),
  },
  {
    pattern:
      /(?:serving-certs|webhook[\w./-]{0,80})\/(?:tls\.(?:crt|key)|cert|key)(?:\.pem)?: no such file or directory/,
    classify: () => ({
      kind: 'cannot-serve',
      cause: 'The webhook server cannot start: its serving certificate is not mounted.',
      nextStep: "Check that the certificate's Secret is issued, and mounted at the path in the message.",
    }),
  },
  {
    pattern:
      /SetUp failed for volume "[^"]{1,63}" ?: secret "([\w.-]{0,120}(?:webhook|admission)[\w.-]{0,120})" not found/,
    classify: ([secret = '']) => ({
      kind: 'cannot-serve',
      cause: `A pod cannot start: Secret ${secret} does not exist.`,
      nextStep:
        'If it lasts, look at what issues the certificate: cert-manager, or a Helm hook Job that did not run.',
    }),
  },
  {
    pattern: /(?:custom resource "?([a-z0-9.-]{1,253})"? )?isn't configured for webhook conversion/,
    classify: ([crd]) => ({
      crd,
      kind: 'conversion-off',
      cause: 'The controller runs a conversion webhook, but the CRD is not set up to call it.',
      nextStep:
        'Apply the CRDs of the running release, with their conversion settings. Helm does not upgrade the CRDs in crds/.',
    }),
  },
  {
    pattern: /no matches for kind "(\w{1,63})" in version "([a-z0-9-]{1,63}\.[a-z0-9.-]{1,189})\/(\w{1,63})/,
    classify: ([kind = '', group = '', version = '']) => ({
      groupKind: `${kind}.${group}`,
      kind: 'version-not-served',
      cause: `A client asks for ${kind} in ${group}/${version}, which the cluster does not serve.`,
      nextStep:
        'Apply the CRDs of the release that the client belongs to, or move the manifest to a version that is served. Helm does not upgrade the CRDs in crds/.',
    }),
  },
];

/** Cheap words, one of which is in each of the errors above that does not say "webhook". */
export const ABOUT_A_CONTROLLER =
  /time allotted|did not complete within|failed to complete|Timeout or abort|: bind: |serving-certs|SetUp failed|no matches for kind/;

export function controllerError(text: string): Classification | undefined {
  for (const { pattern, classify } of CONTROLLER_ERRORS) {
    const match = pattern.exec(text);
    if (match) return { verdict: 'fault', ...classify(match.slice(1)) };
  }
  return undefined;
}
