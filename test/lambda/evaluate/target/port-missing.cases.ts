import { service } from '../build-snapshot.ts';
import { patching, targetRuleTable } from '../rule-table.ts';

const offering = (...ports: object[]) => ({ service: service({}, { ports }) });

export default targetRuleTable('port-missing', {
  bad: [
    {
      name: "a call to the pod's port",
      given: { reference: { port: 8443 } },
      severity: 'critical',
      cause: "8443 is the pod's port",
      commands: patching('{"port":443}'),
    },
    {
      name: 'the one port that looks like a webhook',
      given: offering({ name: 'metrics', port: 8080 }, { name: 'webhook', port: 9443 }),
      severity: 'critical',
      cause: 'offers 8080 (metrics), 9443 (webhook)',
      commands: patching('{"port":9443}'),
    },
    {
      name: 'only a metrics port, without a patch',
      given: offering({ name: 'https-metrics', port: 8443 }),
      severity: 'critical',
      cause: 'offers 8443 (https-metrics)',
      advice: 'Add port 443',
    },
    {
      name: 'another API whose port has https in its name, without a patch',
      given: offering({ name: 'grpc-xds', port: 15010 }, { name: 'https-dns', port: 15012 }),
      severity: 'critical',
      cause: '15012 (https-dns)',
      advice: 'Add port 443',
    },
    {
      name: 'two likely ports, without choosing',
      given: offering({ name: 'a', port: 8443 }, { name: 'b', port: 9443 }),
      severity: 'critical',
      cause: 'port 443',
    },
  ],
  good: [
    { name: 'a missing Service', given: { service: null } },
    {
      name: 'an ExternalName Service with no ports',
      given: { service: service({}, { type: 'ExternalName', ports: [] }) },
    },
  ],
  quiet: [
    {
      name: 'the right port among several',
      given: offering({ name: 'metrics', port: 8080 }, { name: 'https', port: 443 }),
    },
  ],
});
