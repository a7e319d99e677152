import { keepTheChange, run, wordFix } from '../../../lambda/evaluate/analysis/remedy.ts';
import { metadataSchema } from '../../../lambda/model/snapshot/metadata.ts';

const helm = { tool: 'Helm', description: 'Helm release billing', runsHelm: true } as const;
const flux = { tool: 'Flux', description: 'Flux Kustomization apps', runsHelm: false } as const;
const object = { kind: 'Deployment', name: 'billing' };
const fixOf = (commands, lasting) => wordFix({ commands, verify: 'Look.', lasting });

test.each([
  [
    { verb: 'scale', replicas: 1 },
    'kubectl scale deployment/billing -n pay --replicas=1',
    'next upgrade undoes it',
  ],
  [
    { verb: 'patch', type: 'merge', patch: { a: "it's" } },
    `kubectl patch deployment/billing -n pay --type=merge -p '{"a":"it'\\''s"}'`,
    'next upgrade undoes it',
  ],
  [{ verb: 'delete' }, 'kubectl delete deployment/billing -n pay', 'or it comes back'],
])('%j warns of its installer, whatever else the rule advises', (edit, command, warning) => {
  const managed = fixOf([{ ...edit, object, namespace: 'pay', undoneBy: helm }], 'Run two.');
  expect(managed.commands).toEqual([command]);
  expect(managed.lasting).toMatch(new RegExp(`Helm release billing.*${warning}.* Run two\\.$`));
  expect(fixOf([{ ...edit, object, undoneBy: undefined }, run('true')], 'Run two.').lasting).toBe('Run two.');
});

test('names each installer of the edited objects once', () => {
  const edits = [flux, helm, flux].map((undoneBy) => ({ verb: 'scale', replicas: 1, object, undoneBy }));
  const metadata = metadataSchema.parse({
    name: 'billing',
    annotations: { 'meta.helm.sh/release-name': 'billing' },
  });
  expect(fixOf(edits, keepTheChange(metadata)).lasting.match(/(?<=managed by )[^:]+/g)).toEqual([
    flux.description,
    helm.description,
  ]);
});
