import * as z from 'zod';
import { ApiError } from '../../collect/kubernetes/api-error.ts';
import type { ApiRequest, Client } from '../../collect/kubernetes/client.ts';
import { attempt, METADATA_ONLY_LIST } from '../../collect/kubernetes/read.ts';
import type { Unread } from '../../model/snapshot/source.ts';
import { optionalRules, standardRbac } from '../../products/rbac.ts';
import type { Catalogue } from '../../products/schema.ts';
import { TOOL_NAME } from '../../version.ts';

interface Permission {
  /** As in "list pods". */
  name: string;
  request: ApiRequest;
}

/** Authorisation comes before the look-up, so a 404 for this name shows that `get` is allowed. */
const ABSENT = `${TOOL_NAME}-doctor`;
const NAMESPACED_GROUPS = ['', 'apps', 'coordination.k8s.io', 'discovery.k8s.io', 'networking.k8s.io'];
/** RBAC ignores the version. One that no CRD serves starts no watch cache and calls no conversion webhook. */
const UNSERVED_VERSION = 'v0';

const names = z.array(z.string()).default([]);
const rulesSchema = z.object({
  rules: z
    .array(z.object({ apiGroups: names, resources: names, nonResourceURLs: names, verbs: names }))
    .default([]),
});

/** Read out of the role itself, so that the two cannot drift apart. */
export function standardPermissions(catalogue: Catalogue): Permission[] {
  return permissionsIn(standardRbac(catalogue, { requiredOnly: true }));
}

export function optionalPermissions(): Permission[] {
  return permissionsIn([{ rules: optionalRules() }]);
}

function permissionsIn(roles: object[]): Permission[] {
  return roles
    .flatMap((object) => rulesSchema.parse(object).rules)
    .flatMap(({ apiGroups, resources, nonResourceURLs, verbs }) => [
      ...nonResourceURLs.map((path) => ({ name: `get ${path}`, request: { path, accept: '*/*' } })),
      ...apiGroups.flatMap((group) =>
        resources.flatMap((resource) =>
          verbs.map((verb) => ({ name: `${verb} ${resource}`, request: requestFor(verb, group, resource) })),
        ),
      ),
    ]);
}

function requestFor(verb: string, group: string, resource: string): ApiRequest {
  const isBuiltIn = !group.includes('.') || group.endsWith('.k8s.io');
  const root = group === '' ? '/api/v1' : `/apis/${group}/${isBuiltIn ? 'v1' : UNSERVED_VERSION}`;
  if (verb === 'list')
    return { path: `${root}/${resource}`, query: { limit: 1 }, accept: METADATA_ONLY_LIST };
  const isNamespaced = NAMESPACED_GROUPS.includes(group) && resource !== 'namespaces';
  return { path: `${root}${isNamespaced ? `/namespaces/${ABSENT}` : ''}/${resource}/${ABSENT}` };
}

/** Makes each call, since an access review is a write, and returns those that did not get through. */
export async function tryPermissions(client: Client, permissions: Permission[]): Promise<Unread[]> {
  const tries = await Promise.all(
    permissions.map(({ name, request }) => attempt(name, call(client, request))),
  );
  return tries.filter((source) => source.status !== 'read');
}

async function call(client: Client, request: ApiRequest): Promise<void> {
  try {
    await client(request, async (chunks) => {
      const reader = chunks[Symbol.asyncIterator]();
      while (!(await reader.next()).done);
    });
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  }
}
