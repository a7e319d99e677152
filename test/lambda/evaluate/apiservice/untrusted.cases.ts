import { read } from '../../../../lambda/model/snapshot/source.ts';
import { bundleOf, GOOD_BUNDLE, type Changes } from '../build-snapshot.ts';
import { ruleTable } from '../rule-table.ts';

const AVAILABLE = [{ type: 'Available', status: 'True' }];

const trusting = (trust: object, conditions = AVAILABLE): Changes => ({
  snapshot: {
    validating: read([]),
    apiServices: read([
      {
        metadata: { name: 'v1.example.com' },
        spec: { service: { namespace: 'billing', name: 'hook' }, ...trust },
        status: { conditions },
      },
    ]),
  },
});
const verifying = (caBundle?: string, conditions?) =>
  trusting({ caBundle, insecureSkipTLSVerify: false }, conditions);
const severity = 'critical';

export default ruleTable('apiservice-untrusted', {
  bad: [
    { name: 'no caBundle', given: verifying(), severity, cause: 'is empty', advice: 'CA written again' },
    { name: 'a placeholder', given: verifying('Cg=='), severity, cause: 'no PEM certificate' },
    { name: 'an expired CA', given: verifying(await bundleOf([-9, -1])), severity, cause: 'valid now' },
    { name: 'a CA of the future', given: verifying(await bundleOf([1, 9])), severity, cause: 'valid now' },
  ],
  quiet: [
    { name: 'a valid CA', given: verifying(GOOD_BUNDLE) },
    { name: 'an expired CA beside a valid one', given: verifying(await bundleOf([-9, -1], [-2, 90])) },
    { name: 'one that skips verification', given: trusting({ insecureSkipTLSVerify: true }) },
    { name: 'one that has just been registered', given: verifying(undefined, []) },
    { name: 'a snapshot that did not record its trust', given: trusting({}) },
  ],
});
