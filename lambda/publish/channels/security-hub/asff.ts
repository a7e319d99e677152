import * as z from 'zod';
import { unique } from '../../../lists.ts';
import type { Digest, In, RunInfo } from '../../../model/digest.ts';
import type { Finding } from '../../../model/finding.ts';
import type { Brief, Place } from '../../../model/ledger.ts';
import type { Message } from '../../../model/message.ts';
import type { Route } from '../../../model/route.ts';
import { fixInContext } from '../../../render/context.ts';
import { endingOf } from '../../../render/summary.ts';
import { silenceCommand } from '../../../render/suppression.ts';
import { oneLine, printable, truncate } from '../../../text.ts';
import { TOOL_NAME } from '../../../version.ts';
import { sendable } from '../../layout/sendable.ts';
import type { TestRun } from '../channel.ts';

const MAX_TITLE_LENGTH = 256;
const MAX_DESCRIPTION_LENGTH = 1_024;
const MAX_RECOMMENDATION_LENGTH = 512;
const MAX_PRODUCT_FIELD_LENGTH = 2_048;
const TYPE = 'Software and Configuration Checks/Kubernetes/Webhooks and CRDs';

/** A finding in the AWS Security Finding Format, as it waits in the outbox: all but the hub's account and product. */
export const asffSchema = z.object({
  SchemaVersion: z.string(),
  Id: z.string(),
  GeneratorId: z.string(),
  ProductName: z.string(),
  CreatedAt: z.string(),
  UpdatedAt: z.string(),
  Title: z.string(),
  Description: z.string(),
  RecordState: z.enum(['ACTIVE', 'ARCHIVED']),
  FindingProviderFields: z.object({
    Severity: z.object({ Label: z.enum(['CRITICAL', 'HIGH', 'MEDIUM', 'LOW', 'INFORMATIONAL']) }),
    Types: z.array(z.string()),
  }),
  Resources: z.array(z.object({ Type: z.string(), Id: z.string(), Region: z.string().optional() })),
  Remediation: z.object({ Recommendation: z.object({ Text: z.string() }) }).optional(),
  ProductFields: z.record(z.string(), z.string()),
});

type Asff = z.infer<typeof asffSchema>;

const LABELS = {
  critical: 'CRITICAL',
  high: 'HIGH',
  medium: 'MEDIUM',
  low: 'LOW',
  info: 'INFORMATIONAL',
} as const;

type Entry = In<{
  /** The id under which Security Hub knows it. */
  key: string;
  finding: Finding | Brief;
  place: Place;
  firstSeen: string;
  /** Why it is archived, if it is. */
  ending?: string;
}>;

/** What has changed, and with the daily reminder all that the run saw, since Security Hub deletes what is not updated. */
export function importsOf(
  { route, raised, silenced, closed, stillOpen, isReminder }: Digest,
  run: RunInfo,
  findings: ReadonlyMap<string, Finding>,
): Message[] {
  const entries: Entry[] = [
    // Weakened protection never ends, so nothing would archive it.
    ...raised
      .filter(({ news }) => news !== 'weakened')
      .map((each) => ({ ...each, key: each.key ?? each.finding.id })),
    ...(isReminder ? stillOpen : []).flatMap((each) => {
      const finding = each.change === 'unverified' ? undefined : findings.get(each.id);
      return finding
        ? (each.routes[route.name]?.keys ?? [each.id]).map((key) => ({ ...each, finding, key }))
        : [];
    }),
    ...silenced.flatMap((each) => {
      const { expires, createdBy, reason } = each.silence;
      const ending = `not fixed, but silenced until ${expires} by ${createdBy}: ${reason}`;
      return (each.keys ?? [each.id]).map((key) => ({ ...each, finding: each, key, ending }));
    }),
    ...closed.flatMap((each) =>
      (each.keys ?? [each.id]).map((key) => ({ ...each, finding: each, key, ending: endingOf(each) })),
    ),
  ];
  return unique(entries, ({ key }) => key).map((entry) => messageOf(route, entry, run));
}

/** Archived from the start, so that it leaves nothing open. */
export function testImport(route: Route, run: TestRun): Message {
  const finding: Brief = {
    id: 'test-alert',
    rule: 'test-alert',
    audit: 'reach',
    severity: 'info',
    resource: { kind: 'Route', name: route.name },
    summary: 'This is a test. It needs no action.',
  };
  const entry = {
    key: finding.id,
    finding,
    place: {},
    cluster: undefined,
    firstSeen: run.startedAt,
    ending: 'test',
  };
  return messageOf(route, entry, { ...run, reportLocation: 'none' });
}

type Run = TestRun & Pick<RunInfo, 'reportLocation' | 'reportUrl' | 'hub'>;

function messageOf({ name, channel }: Route, entry: Entry, run: Run): Message {
  return {
    id: `${run.runId}/${name}/${entry.key}`,
    route: name,
    kind: 'event',
    channel,
    attributes: { change: entry.ending === undefined ? 'new' : 'resolved' },
    body: JSON.stringify(asffOf(entry, run, name)),
  };
}

function asffOf({ key, finding, place, cluster, firstSeen, ending }: Entry, run: Run, route: string): Asff {
  const whole = 'fix' in finding && ending === undefined ? finding : undefined;
  const fields = {
    FindingId: finding.id,
    Fleet: run.fleet,
    Account: place.account,
    Cluster: cluster?.name,
    Resource: `${finding.resource.kind}/${finding.resource.name}`,
    AddOn: whole?.product?.name,
    Outcome: ending,
    SilenceCommand: whole && run.hub && silenceCommand(run.hub, [whole.id], route),
    Report: run.reportLocation,
    ReportUrl: run.reportUrl,
  };
  return {
    SchemaVersion: '2018-10-08',
    Id: `${TOOL_NAME}/${run.fleet}/${key}`,
    GeneratorId: `${TOOL_NAME}/${finding.rule}`,
    ProductName: TOOL_NAME,
    CreatedAt: firstSeen,
    UpdatedAt: run.startedAt,
    Title: cut(finding.summary, MAX_TITLE_LENGTH),
    Description: cut(whole ? `${whole.cause} ${whole.impact}` : finding.summary, MAX_DESCRIPTION_LENGTH),
    RecordState: ending === undefined ? 'ACTIVE' : 'ARCHIVED',
    FindingProviderFields: { Severity: { Label: LABELS[finding.severity] }, Types: [TYPE] },
    Resources: [resourceOf(place, run.fleet)],
    Remediation: whole && { Recommendation: { Text: recommendation(whole, place) } },
    ProductFields: Object.fromEntries(
      Object.entries(fields).flatMap(([name, value]) =>
        value ? [[`${TOOL_NAME}/${name}`, cut(value, MAX_PRODUCT_FIELD_LENGTH)] as const] : [],
      ),
    ),
  };
}

function resourceOf({ account = '', region, cluster }: Place, fleet: string): Asff['Resources'][number] {
  if (cluster !== undefined) return { Type: 'AwsEksCluster', Id: cluster, Region: region };
  if (/^\d{12}$/.test(account))
    return { Type: 'AwsAccount', Id: `AWS::::Account:${account}`, Region: region };
  return { Type: 'Other', Id: fleet };
}

/** Whole and with its warnings, or not at all: half a command could do harm. */
function recommendation({ id, fix }: Finding, { cluster }: Place): string {
  const { commands, advice, lasting } = fixInContext(
    fix,
    cluster === undefined ? undefined : { context: cluster },
  );
  const notes = [advice ?? '', lasting]
    .filter(Boolean)
    .map((note) => `${commands.length > 0 ? '# ' : ''}${oneLine(note)}`);
  const text = sendable([...commands.map(printable), ...notes].join('\n'));
  return text !== '' && text.length <= MAX_RECOMMENDATION_LENGTH
    ? text
    : `The fix is under finding ${id} in the report, which the field ${TOOL_NAME}/Report locates.`;
}

function cut(text: string, length: number): string {
  return sendable(truncate(oneLine(text), length));
}
