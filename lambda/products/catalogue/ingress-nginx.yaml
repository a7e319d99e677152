name: ingress-nginx
# No appName, since the default backend has the same name label and a version of its own.
image: [ingress-nginx/controller, ingress-nginx/controller-chroot]
source: &chart https://github.com/kubernetes/ingress-nginx/tree/helm-chart-4.15.1/charts/ingress-nginx
newest: '1.15.1'

components:
  - { name: controller, services: ['*ingress-nginx-controller-admission'], port: 8443, source: *chart }

configurations:
  - name: '*-admission'
    webhooks: [validate.nginx.ingress.kubernetes.io]
    component: controller
    source: *chart

ca: { writtenBy: job, source: *chart }

webhookSwitch: { setting: controller.admissionWebhooks.enabled=false, source: *chart }

kubernetes:
  - releases: '1.9.0 - 1.9.5'
    oldest: '1.25'
    newest: '1.28'
    source: &matrix https://github.com/kubernetes/ingress-nginx/blob/main/README.md
  - { releases: '1.9.6', oldest: '1.25', newest: '1.29', source: *matrix }
  - { releases: '1.10.0', oldest: '1.26', newest: '1.29', source: *matrix }
  - { releases: '1.10.1 - 1.11', oldest: '1.26', newest: '1.30', source: *matrix }
  - { releases: '1.12', oldest: '1.28', newest: '1.32', source: *matrix }
  - { releases: '1.13', oldest: '1.29', newest: '1.33', source: *matrix }
  - { releases: '1.14', oldest: '1.30', newest: '1.34', source: *matrix }
  - { releases: '1.15', oldest: '1.31', newest: '1.35', source: *matrix }
