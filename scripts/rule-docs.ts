import { RULES } from '../lambda/evaluate/registry.ts';
import { groupBy } from '../lambda/lists.ts';

const INTRODUCTION = `# Rules

<!-- Generated from lambda/evaluate/rules by \`npm run docs\`. -->

| Severity | Means | Alerts by default |
| --- | --- | --- |
| critical | Matching requests fail now | yes |
| high | A protection is silently off, or failure is certain soon | yes |
| medium | Fails at first use, would block the cluster's recovery, or will stop a known upgrade | yes |
| low | Nothing fails: tidying, and advice for a future upgrade | no |
| info | Context | no |

A fault gives one finding on each resource that it breaks. When several rules see the same fault, the one
nearest the cause names the finding, and the others add to its evidence. Advice below medium that holds for a whole install, such as a single replica, is one finding on the first of its resources by name, so suppress it there.`;

export function ruleDocs(): string {
  const audits = groupBy(RULES, ({ audit }) => audit).flatMap((rules) => [
    `## Audit: ${rules[0].audit}`,
    ...rules.map(
      ({ id, title, severity, description }) =>
        `### ${id}\n\n**${title}.** ${description}\n\nSeverity: ${severity}.`,
    ),
  ]);
  return `${[INTRODUCTION, ...audits].join('\n\n')}\n`;
}
