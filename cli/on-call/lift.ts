import { inForce } from '../../lambda/compare/suppressions.ts';
import type { Selector, Silence } from '../../lambda/model/silence.ts';
import { describeSuppression } from '../../lambda/render/suppression.ts';

/** A silence's id, a finding's id, or the selector that a silence was made with. */
export type Target = string | Selector;

export function names(target: Target, silence: Silence): boolean {
  if (typeof target !== 'string') return describeSuppression(target) === describeSuppression(silence);
  return target === silence.id || (silence.findings?.includes(target) ?? false);
}

/** Ends what the targets name, and keeps the record for the evidence. A silence goes on for its other findings. */
export function lift(silences: Silence[], targets: Target[], liftedBy: string, now: Date): Silence[] {
  const active = new Set(inForce(silences, now));
  return silences.flatMap((silence) => {
    if (!active.has(silence) || !targets.some((target) => names(target, silence))) return silence;
    const ended = { ...silence, expires: now.toISOString(), liftedBy };
    const { id, findings = [] } = silence;
    const kept = targets.includes(id) ? [] : findings.filter((finding) => !targets.includes(finding));
    if (kept.length === 0) return ended;
    return [
      { ...ended, findings: findings.filter((finding) => targets.includes(finding)) },
      { ...silence, findings: kept },
    ];
  });
}
