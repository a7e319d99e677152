import type { AdmissionTarget, Target } from '../target.ts';

/** Whether `successor` intercepts all that `target` does, so that deleting `target` loses no protection. */
export function coversTheSame(successor: Target, target: AdmissionTarget): boolean {
  if (successor.type !== target.type) return false;
  const covered = new Set(scopesOf(successor));
  const scopes = scopesOf(target);
  // An empty configuration is waiting for its controller to fill it, and nothing replaces it.
  return scopes.length > 0 && scopes.every((scope) => covered.has(scope));
}

function scopesOf({ configuration }: AdmissionTarget): string[] {
  return configuration.webhooks.flatMap(({ rules, namespaceSelector, objectSelector }) =>
    rules.flatMap(({ apiGroups, resources, operations }) =>
      apiGroups.flatMap((group) =>
        resources.flatMap((resource) =>
          operations.map((operation) =>
            JSON.stringify([group, resource, operation, namespaceSelector, objectSelector]),
          ),
        ),
      ),
    ),
  );
}
