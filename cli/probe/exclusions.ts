import { isControlPlaneLocal, type AdmissionTarget } from '../../lambda/evaluate/analysis/target.ts';

export function forbidsDryRuns({ webhook: { sideEffects } }: AdmissionTarget): boolean {
  return sideEffects !== 'None' && sideEffects !== 'NoneOnDryRun';
}

/** Why no dry run is looked for, if none is. */
export function whyExcluded(target: AdmissionTarget): string | undefined {
  const { rules } = target.webhook;
  if (isControlPlaneLocal(target)) return 'it runs beside the API server';
  if (forbidsDryRuns(target)) return 'its sideEffects forbid dry runs';
  if (rules.length === 0) return 'it has no rules';
  const onlySecrets = rules.every(
    ({ apiGroups, resources }) =>
      apiGroups.every((group) => group === '' || group === '*') &&
      resources.every((name) => /^secrets(\/|$)/.test(name)),
  );
  return onlySecrets ? 'it matches only Secrets, which the probe never touches' : undefined;
}
