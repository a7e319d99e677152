import { messageOf } from '../../errors.ts';
import { servedVersions, storageVersion, type Crd } from '../../model/snapshot/crd.ts';
import { fullName } from '../../model/snapshot/metadata.ts';
import type { FailedRead, ReadProbe } from '../../model/snapshot/probe.ts';
import { ApiError, isStatus, Timeout } from './api-error.ts';
import type { ApiRequest, Client } from './client.ts';
import { get, getPage, METADATA_ONLY, METADATA_ONLY_LIST } from './read.ts';
import { survey, surveyedObjectSchema as objectSchema, type SurveyedObject } from './survey.ts';

/** Conversion has no timeout of its own, so a hung webhook would hold a read for a minute. */
const PROBE_TIMEOUT_SECONDS = 4;
/** More than one name, in case an object is deleted between the list and the get. */
const NAMES_TO_TRY = 2;
const SURVEY_SIZE = 500;
/** For a CRD with decode errors, where the object that cannot be read may be far down the list. */
const MOST_SURVEY_PAGES = 20;

const CONVERSION_ERROR =
  /conversion webhook|request to convert CR|error resolving resource|storage is \(re\)initializing/;

interface Failure extends Omit<FailedRead, 'error'> {
  error: unknown;
}

/**
 * Makes the API server call a CRD's conversion webhook. A list can be answered from the watch cache,
 * so it only supplies a name; a GET by name always comes from etcd and is converted on the way.
 */
export async function probeReads(
  client: Client,
  crd: Crd,
  { hasDecodeErrors = false, annotations = [] }: { hasDecodeErrors?: boolean; annotations?: string[] } = {},
): Promise<ReadProbe> {
  const { objects, failures: listFailures } = await listInSomeVersion(client, crd, NAMES_TO_TRY);
  if (objects === undefined) return conclude(client, crd, listFailures);

  for (const object of objects) {
    const failures = await getInEveryVersion(client, crd, object);
    if (failures.length > 0 && failures.every(({ error }) => isStatus(error, 404))) continue;
    if (failures.length > 0) return { ...(await conclude(client, crd, failures)), object: fullName(object) };

    // One good object does not speak for the rest: a later one may be stranded.
    const page =
      objects.length < NAMES_TO_TRY
        ? { objects, failures }
        : await listInSomeVersion(client, crd, SURVEY_SIZE, hasDecodeErrors ? MOST_SURVEY_PAGES : 1);
    const passed: ReadProbe = {
      crd: crd.metadata.name,
      outcome: 'passed',
      object: fullName(object),
      failures: [],
    };
    if (page.objects) return { ...passed, survey: survey(crd, page.objects, annotations) };
    return page.failures.some(({ error }) => isConversionError(error))
      ? conclude(client, crd, page.failures)
      : passed;
  }
  return {
    crd: crd.metadata.name,
    outcome: 'no-objects',
    failures: [],
    survey: survey(crd, [], annotations),
  };
}

/** With conversion broken, a list works only in the version that its objects are stored in. */
async function listInSomeVersion(
  client: Client,
  crd: Crd,
  limit: number,
  pages = 1,
): Promise<{ objects?: SurveyedObject[]; failures: Failure[] }> {
  const isStorage = (version: string): number => Number(version === storageVersion(crd));
  const failures: Failure[] = [];
  for (const version of servedVersions(crd).sort((a, b) => isStorage(b) - isStorage(a))) {
    try {
      const request = probeRequest(
        `/apis/${crd.spec.group}/${version}/${crd.spec.names.plural}`,
        METADATA_ONLY_LIST,
      );
      const objects: SurveyedObject[] = [];
      let next: string | undefined;
      for (let read = 0; read === 0 || (read < pages && next !== undefined); read++) {
        const page = await getPage(
          client,
          { ...request, query: { ...request.query, limit, continue: next } },
          objectSchema,
        );
        objects.push(...page.items.map(({ metadata }) => metadata));
        next = page.next;
      }
      return { objects, failures };
    } catch (error) {
      failures.push({ version, request: 'list', error });
      if (isStatus(error, 403)) break;
    }
  }
  return { failures };
}

function isConversionError(error: unknown): boolean {
  return error instanceof ApiError && CONVERSION_ERROR.test(error.message);
}

/** The API server's 404 for an unknown path is Go's plain text. Any other is a proxy's, and proves nothing. */
function isNotServed(error: unknown): boolean {
  return (
    error instanceof ApiError &&
    error.status === 404 &&
    (error.isStatus || error.message.includes('404 page not found'))
  );
}

async function getInEveryVersion(
  client: Client,
  crd: Crd,
  { name, namespace }: SurveyedObject,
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
  if (errors.some(isConversionError)) return 'broken';
  if (errors.some((error) => isStatus(error, 403))) return 'forbidden';
  if (errors.every(isNotServed)) return 'not-served';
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
