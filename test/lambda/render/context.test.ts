import { execFileSync } from 'node:child_process';
import { renderExamination } from '../../../cli/render/examination.ts';
import { sh } from '../../../lambda/model/shell.ts';
import { renderEmail } from '../../../lambda/publish/channels/email/email.ts';
import { renderSlack } from '../../../lambda/publish/channels/slack/render.ts';
import { inContext } from '../../../lambda/render/context.ts';
import { digest, raised, RUN, times } from '../publish/build-digest.ts';

// A caret marks each place where the context belongs.
test.each([
  'kubectl^ get a && kubectl^ get b',
  'eks-webhook-auditor rbac | kubectl^ apply -f -',
  `ca=$(kubectl^ get a -o 'jsonpath={.x}') && kubectl^ patch b -p '{"caBundle":"'"$ca"'"}' && kubectl^ get b`,
  'kubectl^ get a | while read -r name; do [ -z "$name" ] || kubectl^ patch a "$name" -p "[${ops#,}]"; done',
  "kubectl^ apply -f - <<'EOF'\nkubectl get: kubectl get\nEOF\nkubectl^ get a",
  "Read the probe's error: kubectl^ describe pods Check the nodes' route: kubectl^ get nodes",
  'Move it first. kubectl^ annotate a b- or run kubectl^ -n a delete b',
  'kubectl^ logs -n kubectl helm -c kubectl --previous',
  'kubectl^ logs -n helm web-0',
  sh`kubectl^ patch a -p ${"it's; kubectl get a && helm list"} && kubectl^ get a`,
  'eks-webhook-auditor audit^ --probe-admission',
  'Give `eks-webhook-auditor audit^` more time, then: eks-webhook-auditor preflight^ -f FILE',
  'aws eks create-access-entry --cluster-name kubectl --kubernetes-groups eks-webhook-auditor',
])('names the context in %s', (text) => {
  expect(inContext(text.replaceAll('^', ''), { context: 'c' })).toBe(text.replaceAll('^', ' --context c'));
});

test('helm has a flag of its own', () => {
  expect(inContext('Then: helm upgrade a b', { context: 'c', kubeconfig: '/k' })).toBe(
    'Then: helm --kubeconfig /k --kube-context c upgrade a b',
  );
});

test('any context name reaches kubectl as one word', () => {
  const context = "it's $& $(echo x); kubectl get";
  const script = `kubectl() { printf '%s\\n' "$@"; }\n${inContext('kubectl get', { context })}`;
  expect(execFileSync('bash', ['-c', script], { encoding: 'utf8' })).toBe(`--context\n${context}\nget\n`);
});

describe.each([
  ['mail', (fields) => renderEmail(digest(fields), RUN).body],
  ['Slack', (fields) => JSON.stringify(renderSlack(digest(fields), RUN))],
])('%s', (_channel, render) => {
  test.each([
    ['one finding', 1, 1, ''],
    ['five findings in one cluster', 5, 1, ''],
    ['a long name in the warning', 2, 2, 'x'.repeat(5000)],
    ['more than fit', 2000, 500, ''],
  ])('shows each command with its note, Verify line and warning: %s', (_case, count, clusters, padding) => {
    const fix = (i: number) => ({
      commands: [`kubectl patch hook-${i}.`],
      advice: `Or else: kubectl delete hook-${i}.`,
      verify: `kubectl get hook-${i}.`,
      lasting: `This is managed by Argo CD ${padding}: the next sync undoes hook-${i}.`,
    });
    const text = render({ raised: times(count, (i) => raised(`c${i % clusters}`, { fix: fix(i) })) });
    const patches = [...text.matchAll(/kubectl --context (\S+) patch hook-(\d+)\./g)];
    expect(patches.length).toBeGreaterThanOrEqual(Math.min(count, 5));
    for (const [, context, i] of patches) {
      expect(context).toBe(`arn:aws:eks:us-east-1:111111111111:cluster/c${Number(i) % clusters}`);
      for (const part of [`${context} delete`, `${context} get`, 'sync undoes'])
        expect(text.includes(`${part} hook-${i}.`)).toBe(true);
    }
    expect(text.match(/kubectl /g)).toHaveLength(patches.length * 3);
    expect(text.match(/aws eks update-kubeconfig/g)).toHaveLength(1);
  });
});

test('Slack withholds a command whose Verify line it cannot show', () => {
  const fix = {
    commands: ['kubectl patch a'],
    verify: `kubectl get ${'x'.repeat(3000)}`,
    lasting: 'Keep it.',
  };
  const text = JSON.stringify(renderSlack(digest({ raised: [raised('a', { fix })] }), RUN));
  expect(text).toContain('cannot be shown here');
  expect(text).not.toContain('patch a');
});

test('doctor gives each cluster its own command', () => {
  const failure = { step: 'permissions' as const, cause: 'No.', errors: [], commands: ['x | kubectl apply'] };
  const checkups = ['arn:a', 'arn:b'].map((id) => ({ kind: 'cluster' as const, id, failure }));
  expect(renderExamination({ checkups, unchecked: [], excluded: 0 })).toMatch(
    /# in arn:a\n +x \| kubectl --context arn:a apply\n +# in arn:b\n +x \| kubectl --context arn:b apply\n\n.*update-kubeconfig/,
  );
});
