name: Kyverno
# The release is the image's tag. The version label is the chart's: chart 3.N is Kyverno 1.(N+10).
image:
  - kyverno/kyverno
  - kyverno/cleanup-controller
  - kyverno/background-controller
  - kyverno/reports-controller
source: &chart https://github.com/kyverno/kyverno/tree/v1.19.0/charts/kyverno
appName: kyverno-admission-controller
container: kyverno
newest: '1.19.0'

components:
  - name: admission-controller
    image: kyverno/kyverno
    services: ['*kyverno-svc']
    port: 9443
    source: *chart
  - name: cleanup-controller
    image: kyverno/cleanup-controller
    services: [kyverno-cleanup-controller]
    optional: true
    port: 9443
    source: *chart
  - { name: background-controller, image: kyverno/background-controller, source: *chart }
  - { name: reports-controller, image: kyverno/reports-controller, source: *chart }

configurations:
  # These two follow the installed policies, and are empty when there is none.
  - name: 'kyverno-resource-*-webhook-cfg'
    component: admission-controller
    madeBy: controller
    normalDrift: [rules, webhooks, timeout]
    source: https://github.com/kyverno/kyverno/blob/01672ff17607fae2a67a15e9d560b24f627d948a/pkg/controllers/webhook/controller.go
  - name: 'kyverno-policy-*-webhook-cfg'
    component: admission-controller
    madeBy: controller
    source: &names https://github.com/kyverno/kyverno/tree/v1.19.0/pkg/config
  - name: kyverno-verify-mutating-webhook-cfg
    component: admission-controller
    madeBy: controller
    source: *names
  - name: kyverno-exception-validating-webhook-cfg
    shipped: '>=1.9.0'
    component: admission-controller
    madeBy: controller
    source: *names
  - name: kyverno-global-context-validating-webhook-cfg
    shipped: '>=1.12.0'
    component: admission-controller
    madeBy: controller
    source: *names
  - name: kyverno-cel-exception-validating-webhook-cfg
    shipped: '>=1.14.0'
    component: admission-controller
    madeBy: controller
    source: *names
  - name: kyverno-cleanup-validating-webhook-cfg
    shipped: '>=1.9.0'
    component: cleanup-controller
    madeBy: controller
    source: *names
  - name: kyverno-ttl-validating-webhook-cfg
    shipped: '>=1.11.0'
    component: cleanup-controller
    madeBy: controller
    source: *names

ca:
  writtenBy: controller
  renewedDaysBefore: 15
  source: https://github.com/kyverno/kyverno/blob/v1.19.0/pkg/tls/renewer.go

crds:
  - name: [clusterpolicies.kyverno.io, policies.kyverno.io]
    source: &crds https://github.com/kyverno/kyverno/tree/v1.19.0/config/crds
  - name: [policyexceptions.kyverno.io, cleanuppolicies.kyverno.io, clustercleanuppolicies.kyverno.io]
    stores:
      - { releases: '1.9 - 1.10', version: v2alpha1 }
      - { releases: '1.11 - 1.12', version: v2beta1 }
      - { releases: '>=1.13.0', version: v2 }
    unserved:
      - { release: '1.12.0', versions: [v2alpha1] }
    removed:
      - { release: '1.13.0', versions: [v2alpha1] }
    source: https://github.com/kyverno/kyverno/tree/v1.13.0/config/crds
  - name: updaterequests.kyverno.io
    stores:
      - { releases: '>=1.13.0', version: v2 }
    unserved:
      - { release: '1.16.0', versions: [v1beta1] }
    source: *crds
  - name: globalcontextentries.kyverno.io
    stores:
      - { releases: '>=1.17.0', version: v2beta1 }
    source: *crds
  - { name: ['*.policies.kyverno.io', '*.reports.kyverno.io'], source: *crds }
  - { name: generaterequests.kyverno.io, shipped: '<1.10.0', source: *crds }
  - name:
      - admissionreports.kyverno.io
      - clusteradmissionreports.kyverno.io
      - backgroundscanreports.kyverno.io
      - clusterbackgroundscanreports.kyverno.io
    shipped: '<1.13.0'
    source: *crds

stops:
  - release: '>=1.10.0'
    why: Chart 3 (Kyverno 1.10) refuses an upgrade from chart 2 until upgrade.fromV2=true is set.
    source: https://github.com/kyverno/kyverno/blob/v1.19.0/charts/kyverno/templates/validate.yaml
  # Advised, since only a cluster that once ran 1.9 or 1.10 has stored v2alpha1.
  - release: '1.12'
    why: Go to 1.12 and let its post-upgrade hook migrate the objects. The CRDs of 1.13 are refused while v2alpha1 is stored, before its own hook can run.
    advised: true
    source: https://github.com/kyverno/kyverno/issues/11781

migration:
  command: kyverno migrate --resource CRD_NAME, or the chart's migration hook (both from 1.12)
  source: https://github.com/kyverno/kyverno/tree/v1.19.0/cmd/cli/kubectl-kyverno/commands/migrate

kubernetes:
  - releases: '1.8'
    oldest: '1.23'
    newest: '1.25'
    source: &matrix https://github.com/endoflife-date/endoflife.date/blob/4738afe3bb90efadb21d97acffd63be6e1efd82e/products/kyverno.md
  - { releases: '1.9 - 1.10', oldest: '1.24', newest: '1.26', source: *matrix }
  - { releases: '1.11', oldest: '1.25', newest: '1.28', source: *matrix }
  - { releases: '1.12', oldest: '1.26', newest: '1.29', source: *matrix }
  - { releases: '1.13', oldest: '1.28', newest: '1.31', source: *matrix }
  - { releases: '1.14', oldest: '1.29', newest: '1.32', source: *matrix }
  - { releases: '1.15', oldest: '1.30', newest: '1.33', source: *matrix }
  - { releases: '1.16', oldest: '1.31', newest: '1.34', source: *matrix }
  - { releases: '1.17', oldest: '1.32', newest: '1.35', source: *matrix }
  - { releases: '1.18 - 1.19', oldest: '1.33', newest: '1.35', source: *matrix }
