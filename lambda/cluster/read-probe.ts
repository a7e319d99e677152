import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { servedVersions, storageVersion, type Crd } from '../snapshot/crd.ts';
import type { FailedRead, ReadProbe } from '../snapshot/probe.ts';
import { ApiError, isStatus, Timeout } from './api-error.ts';
import type { ApiRequest, Client } from './client.ts';
import { get, getPage, METADATA_ONLY, METADATA_ONLY_LIST } from './read.ts';

/** Conversion has no timeout of its own, so a hung webhook would hold a read for a minute. */
const PROBE_TIMEOUT_SECONDS = 4;
/** More than one name, in case an object is deleted between the list and the get. */
const NAMES_TO_TRY = 2;

const CONVERSION_ERROR =
  /conversion webhook|request to convert CR|error resolving resource|storage is \(re\)initializing/;

const objectSchema = z.object({ metadata: z.object({ name: z.string(), namespace: z.string().optional() }) });
type ObjectName = z.infer<typeof objectSchema>['metadata'];

interface Failure extends Omit<FailedRead, 'error'> {
  error: unknown;
}

/**
 * Makes the API server call a CRD's conversion webhook. A list can be answered from the watch cache,
 * so it only supplies a name; a GET by name always comes from etcd and is converted on the way.
 */
export async function probeReads(client: Client, crd: Crd): Promise<ReadProbe> {
  const { names, failures: listFailures } = await findNames(client, crd);
  if (names === undefined) return conclude(client, crd, listFailures);

  for (const name of names) {
    const failures = await getInEveryVersion(client, crd, name);
    if (failures.some(({ error }) => isStatus(error, 404))) continue;
    const object = [name.namespace, name.name].filter(Boolean).join('/');
    if (failures.length === 0) return { crd: crd.metadata.name, outcome: 'passed', object, failures: [] };
    return { ...(await conclude(client, crd, failures)), object };
  }
  return { crd: crd.metadata.name, outcome: 'no-objects', failures: [] };
}

/** With conversion broken, a list works only in the version that its objects are stored in. */
async function findNames(client: Client, crd: Crd): Promise<{ names?: ObjectName[]; failures: Failure[] }> {
  const isStorage = (version: string): number => Number(version === storageVersion(crd));
  const failures: Failure[] = [];
  for (const version of servedVersions(crd).sort((a, b) => isStorage(b) - isStorage(a))) {
    try {
      const request = probeRequest(
        `/apis/${crd.spec.group}/${version}/${crd.spec.names.plural}`,
        METADATA_ONLY_LIST,
      );
      const { items } = await getPage(
        client,
        { ...request, query: { ...request.query, limit: NAMES_TO_TRY } },
        objectSchema,
      );
      return { names: items.map(({ metadata }) => metadata), failures };
    } catch (error) {
      failures.push({ version, request: 'list', error });
      if (isStatus(error, 403)) break;
    }
  }
  return { failures };
}

async function getInEveryVersion(
  client: Client,
  crd: Crd,
  { name, namespace }: ObjectName,
): Promise<Failure[]> {
  const scope = namespace === undefined ? '' : `/namespaces/${encodeURIComponent(namespace)}`;
  const results = await Promise.all(
    servedVersions(crd).map(async (version): Promise<Failure[]> => {
      const path = `/apis/${crd.spec.group}/${version}${scope}/${crd.spec.names.plural}/${encodeURIComponent(name)}`;
      try {
        await get(client, probeRequest(path, METADATA_ONLY), objectSchema);
        return [];
      } catch (error) {
        return [{ version, request: 'get', error }];
      }
    }),
  );
  return results.flat();
}

function probeRequest(path: string, accept: string): ApiRequest {
  return {
    path,
    accept,
    query: { timeout: `${PROBE_TIMEOUT_SECONDS}s` },
    timeoutMs: (PROBE_TIMEOUT_SECONDS + 2) * 1000,
  };
}

async function conclude(client: Client, crd: Crd, failures: Failure[]): Promise<ReadProbe> {
  return {
    crd: crd.metadata.name,
    outcome: await outcomeOf(
      client,
      crd,
      failures.map(({ error }) => error),
    ),
    failures: failures.map((failure) => ({ ...failure, error: messageOf(failure.error) })),
  };
}

async function outcomeOf(client: Client, crd: Crd, errors: unknown[]): Promise<ReadProbe['outcome']> {
  if (errors.some((error) => error instanceof ApiError && CONVERSION_ERROR.test(error.message)))
    return 'broken';
  if (errors.some((error) => isStatus(error, 403))) return 'forbidden';
  if (!errors.some((error) => isStatus(error, 504) || error instanceof Timeout)) return 'inconclusive';
  // A timeout blames the webhook only if a read that needs no conversion comes back in time.
  const control = probeRequest(
    `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crd.metadata.name}`,
    METADATA_ONLY,
  );
  return get(client, control, objectSchema).then(
    () => 'broken',
    () => 'inconclusive',
  );
}
