name: cert-manager
image: [cert-manager-controller, cert-manager-webhook, cert-manager-cainjector]
source: &chart https://github.com/cert-manager/cert-manager/tree/v1.21.1/deploy/charts/cert-manager
newest: '1.21.1'

components:
  - { name: controller, image: cert-manager-controller, source: *chart }
  - name: webhook
    image: cert-manager-webhook
    services: ['*cert-manager-webhook']
    port: 10250
    source: *chart
  - { name: cainjector, image: cert-manager-cainjector, source: *chart }

configurations:
  - { name: '*-webhook', webhooks: [webhook.cert-manager.io], component: webhook, source: *chart }

ca:
  writtenBy: cert-manager
  component: cainjector
  lease: cert-manager-cainjector-leader-election
  injectsFor: [cert-manager.io/inject-ca-from, cert-manager.io/inject-ca-from-secret]
  source: *chart

crds:
  # Named one by one, since other projects have groups under cert-manager.io.
  - name:
      - certificates.cert-manager.io
      - certificaterequests.cert-manager.io
      - issuers.cert-manager.io
      - clusterissuers.cert-manager.io
      - orders.acme.cert-manager.io
      - challenges.acme.cert-manager.io
    stores:
      - { releases: '>=1.7.0', version: v1 }
    unserved:
      - { release: '1.6.0', versions: [v1alpha2, v1alpha3, v1beta1] }
    removed:
      - { release: '1.7.0', versions: [v1alpha2, v1alpha3, v1beta1] }
    source: &crds https://github.com/cert-manager/cert-manager/tree/v1.7.0/deploy/crds

conversion: { releases: '<1.7.0', component: webhook, source: *crds }

minorsAtOnce:
  limit: 1
  advised: true
  source: https://github.com/cert-manager/website/blob/master/content/docs/installation/upgrade.md

avoid:
  - releases: '1.19.0'
    why: Its upgrade notes say not to install it. Use 1.19.1 or later.
    source: &notes https://github.com/cert-manager/website/tree/master/content/docs/releases/upgrading

migration: { command: cmctl upgrade migrate-api-version, source: *notes }

# 1.17 is left out: its row was read only while the release was young, and such rows widen later.
kubernetes:
  - releases: '1.12'
    oldest: '1.22'
    newest: '1.32'
    source: &matrix https://github.com/cert-manager/website/blob/master/content/docs/releases/README.md
  - { releases: '1.13', oldest: '1.21', newest: '1.27', source: *matrix }
  - { releases: '1.14', oldest: '1.24', newest: '1.31', source: *matrix }
  - { releases: '1.15 - 1.16', oldest: '1.25', newest: '1.32', source: *matrix }
  - { releases: '1.18', oldest: '1.29', newest: '1.33', source: *matrix }
  - { releases: '1.19', oldest: '1.31', newest: '1.35', source: *matrix }
  - { releases: '1.20', oldest: '1.32', newest: '1.35', source: *matrix }
  - { releases: '1.21', oldest: '1.33', newest: '1.36', source: *matrix }
logLines:
  - contains: 'unable to fetch associated certificate'
    verdict: fault
    cause: 'cainjector cannot read the Certificate that an inject-ca annotation names, so it injects no CA.'
    nextStep: "A few at install are normal. If they go on, check the annotation's namespace and name, and that the Certificate exists."
    source: https://github.com/kubernetes-sigs/aws-load-balancer-controller/issues/2359
  - contains: 'unable to fetch associated secret'
    verdict: fault
    cause: 'cainjector cannot read the Secret that an inject-ca annotation names, so it injects no CA.'
    nextStep: "A few at install are normal. If they go on, check the annotation's namespace and name, and that the Secret exists."
    source: https://github.com/kubernetes-sigs/aws-load-balancer-controller/issues/2359
