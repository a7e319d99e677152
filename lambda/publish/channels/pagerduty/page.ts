import * as z from 'zod';
import { unique, type NonEmpty } from '../../../lists.ts';
import type { Digest, Raised, RunInfo } from '../../../model/digest.ts';
import { worstFirst, type Severity } from '../../../model/finding.ts';
import type { Route } from '../../../model/route.ts';
import { clusterLabel } from '../../../render/cause-group.ts';
import { inWords, oneLine, truncate } from '../../../text.ts';
import { fit } from '../../layout/fit.ts';
import { outlineOf } from '../../layout/outline.ts';
import { PLAIN_TEXT } from '../../layout/plain-text.ts';
import { sendable } from '../../layout/sendable.ts';
import type { TestRun } from '../channel.ts';

const MAX_SUMMARY_LENGTH = 1_024;
const MAX_SOURCE_LENGTH = 255;
/** Well within the 512 KB of an event, since pages wait in the state. */
const MAX_DETAILS_BYTES = 200_000;

const SEVERITIES: Record<Severity, string> = {
  critical: 'critical',
  high: 'error',
  medium: 'warning',
  low: 'info',
  info: 'info',
};

/** A trigger as it waits in the outbox: all but the routing key. */
export const pageSchema = z.object({
  event_action: z.literal('trigger'),
  dedup_key: z.string(),
  payload: z.object({
    summary: z.string(),
    source: z.string(),
    severity: z.string(),
    timestamp: z.string().optional(),
    class: z.string().optional(),
    group: z.string().optional(),
    custom_details: z.record(z.string(), z.string()).optional(),
  }),
  links: z.array(z.object({ href: z.string(), text: z.string() })).optional(),
});

export type Page = z.infer<typeof pageSchema>;

export function renderPage(key: string, raised: NonEmpty<Raised>, digest: Digest, run: RunInfo): string {
  const [{ finding: worst } = raised[0]] = raised.toSorted((a, b) => worstFirst(a.finding, b.finding));
  const places = unique(
    raised.map(({ cluster, place }) => (cluster ? clusterLabel(cluster) : (place.account ?? run.fleet))),
  );
  const line = (text: string, length: number): string => sendable(truncate(oneLine(text), length));
  return JSON.stringify({
    event_action: 'trigger',
    dedup_key: key,
    payload: {
      summary: line(`[${run.fleet}] ${inWords(places, 2)}: ${worst.cause}`, MAX_SUMMARY_LENGTH),
      source: line(inWords(places, 2), MAX_SOURCE_LENGTH),
      severity: SEVERITIES[worst.severity],
      timestamp: run.startedAt,
      class: worst.rule,
      group: run.fleet,
      custom_details: { findings: detailsOf({ ...digest, raised }, run) },
    },
    links: run.reportUrl === undefined ? undefined : [{ href: run.reportUrl, text: 'Full report' }],
  } satisfies Page);
}

/** As in the mail: each cluster's commands come with their warnings, or not at all. */
function detailsOf(digest: Digest, run: RunInfo): string {
  const { sections, notes, signature } = outlineOf(
    { ...digest, closed: [], silenced: [], stillOpen: [], isReminder: false },
    { ...run, warnings: [], footnotes: [] },
    PLAIN_TEXT,
  );
  const { parts, leftOut } = fit(sections, MAX_DETAILS_BYTES, (part) =>
    Buffer.byteLength(JSON.stringify(part)),
  );
  return sendable([...parts, [...notes(leftOut), signature].join('\n')].join('\n\n'));
}

export function testPage({ name }: Route, { fleet, runId }: TestRun): string {
  return JSON.stringify({
    event_action: 'trigger',
    dedup_key: `${fleet}/${name}/${runId}`,
    payload: {
      summary: `[${fleet}] Test of route ${name}. It needs no action.`,
      source: fleet,
      severity: 'info',
    },
  } satisfies Page);
}
