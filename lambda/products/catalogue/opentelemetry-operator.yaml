name: OpenTelemetry Operator
image: opentelemetry-operator
source: &chart https://github.com/open-telemetry/opentelemetry-helm-charts/tree/opentelemetry-operator-0.122.0/charts/opentelemetry-operator
appName: opentelemetry-operator
container: manager
newest: '0.158.0'

components:
  - { name: manager, services: ['*opentelemetry-operator-webhook'], port: 9443, source: *chart }

# The names follow the Helm release, and chart 0.22.0 changed their endings.
configurations:
  - name: '*'
    webhooks: ['mopentelemetrycollector*.kb.io', 'vopentelemetrycollector*.kb.io']
    component: manager
    source: *chart

ca: { writtenBy: cert-manager, source: *chart }

crds:
  - name: opentelemetrycollectors.opentelemetry.io
    stores:
      - { releases: '<0.99.0', version: v1alpha1 }
      - { releases: '>=0.99.0', version: v1beta1 }
    source: *chart
  - name:
      - instrumentations.opentelemetry.io
      - opampbridges.opentelemetry.io
      - targetallocators.opentelemetry.io
    source: *chart

# Chart 0.58.0 is operator 0.99.0.
conversion: { releases: '>=0.99.0', component: manager, source: *chart }

kubernetes:
  - releases: '0.94 - 0.100'
    oldest: '1.23'
    newest: '1.29'
    source: &matrix https://github.com/open-telemetry/opentelemetry-operator/blob/8d19f4fbb673554ade02585598ca04a167ce27cb/docs/compatibility.md
  - { releases: '0.101 - 0.107', oldest: '1.23', newest: '1.30', source: *matrix }
  - { releases: '0.108 - 0.116', oldest: '1.23', newest: '1.31', source: *matrix }
  - releases: '0.117 - 0.126'
    oldest: '1.23'
    newest: '1.32'
    source: https://github.com/open-telemetry/opentelemetry-operator/blob/031e8384bf5a0b5727144207061e609a3871633a/docs/compatibility.md
