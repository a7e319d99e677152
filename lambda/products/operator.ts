/** What is known of one operator's releases. Every range is a semver range of application releases. */
export interface Operator {
  name: string;
  /** The controller's `app.kubernetes.io/name`, which holds under any namespace, release name or mirror. */
  appName: string;
  /** The container whose image tag is the running release. */
  container: string;
  /** Admission configurations, and the releases that ship each. */
  configurations: { name: string; shipped: string }[];
  /** The first that exists carries the findings about the install as a whole. */
  crds: OperatorCrd[];
  /** The releases that have a conversion webhook. */
  converts: string;
  /** What users notice when the controller cannot read its objects. */
  whenStalled: string;
  /** The lasting cure when the CRDs name the wrong Service. */
  wrongConversionTarget: string;
  /** What else a leaked configuration holds up, by the running release and the API groups that it intercepts. */
  leakAlsoBlocks: { running: string; groups: string[]; impact: string }[];
  /** Annotations that must be gone from a CRD's objects before a release. */
  blockingAnnotations: {
    crd: string;
    key: string;
    before: string;
    /** The releases that do not start while an object has it. */
    fatalIn: string;
    impact: string;
    cure: string;
  }[];
  /** The first entry that matches the running release says where it may go next, and where it had better go. */
  upgradePath: { from: string; to: string; advised?: string; step: string }[];
  /** The first entry that matches gives the Kubernetes minor versions that a release supports. */
  kubernetes: { releases: string; oldest: number; newest: number }[];
}

export interface OperatorCrd {
  name: string;
  /** The API version that the controller uses, by release. */
  uses: { releases: string; version: string }[];
  /** Versions that cannot stand in for one another without conversion. */
  incompatible?: string[];
}
