import { setTimeout as sleep } from 'node:timers/promises';
import {
  BatchImportFindingsCommand,
  SecurityHubClient,
  type AwsSecurityFinding,
  type ImportFindingsError,
} from '@aws-sdk/client-securityhub';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import pLimit from 'p-limit';
import { AWS_CLIENT_OPTIONS } from '../../../aws.ts';
import { messageOf, nameOf } from '../../../errors.ts';
import type { Message } from '../../../model/message.ts';
import { Refused } from '../channel.ts';
import { asffSchema } from './asff.ts';

/** Security Hub takes 10 calls a second. */
const MIN_INTERVAL_MS = 100;
/** The finding itself is at fault. Any other code, such as InvalidAccess, may pass. */
const LASTING_ERROR = /^(InvalidInput|FindingSizeExceeded)/;

const inTurn = pLimit(1);

/** The default product takes only findings of the caller's own account, so the cluster's is named in the resource. */
export async function importFindings(messages: Message[], homeRegion: string | undefined): Promise<void> {
  const options = { ...AWS_CLIENT_OPTIONS, region: homeRegion };
  const client = new SecurityHubClient(options);
  const { Account = '', Arn = '' } = await new STSClient(options).send(new GetCallerIdentityCommand());
  const [, partition = 'aws'] = Arn.split(':');
  const ProductArn = `arn:${partition}:securityhub:${await client.config.region()}:${Account}:product/${Account}/default`;
  const findings = messages.map(({ body }) => ({
    ...asffSchema.parse(JSON.parse(body)),
    AwsAccountId: Account,
    ProductArn,
  }));

  const failures = await failuresOf(client, findings);
  const describe = ({ Id = '', ErrorCode = '', ErrorMessage = '' }: ImportFindingsError): string =>
    `${Id} (Security Hub answered ${ErrorCode}: ${ErrorMessage})`;
  const passing = failures.find(({ ErrorCode = '' }) => !LASTING_ERROR.test(ErrorCode));
  if (passing)
    throw new Error(
      `${failures.length} of ${findings.length} findings were not imported, such as ${describe(passing)}`,
    );
  if (failures.length > 0) throw new Refused(failures.map(describe));
}

async function failuresOf(
  client: SecurityHubClient,
  Findings: AwsSecurityFinding[],
): Promise<ImportFindingsError[]> {
  try {
    // A batch is answered with 200 even when all of it failed.
    const { FailedCount = 0, FailedFindings = [] } = await inTurn(() =>
      client.send(new BatchImportFindingsCommand({ Findings })).finally(() => sleep(MIN_INTERVAL_MS)),
    );
    if (FailedCount > FailedFindings.length)
      throw new Error(
        `Security Hub failed ${FailedCount} of ${Findings.length} findings, and did not say which`,
      );
    return FailedFindings;
  } catch (error) {
    const ErrorCode = nameOf(error);
    if (ErrorCode !== 'InvalidInputException') throw error;
    if (Findings.length === 1) return [{ Id: Findings[0]?.Id, ErrorCode, ErrorMessage: messageOf(error) }];
    // One finding can spoil a whole call, and the answer does not name it.
    const half = Math.ceil(Findings.length / 2);
    return [
      ...(await failuresOf(client, Findings.slice(0, half))),
      ...(await failuresOf(client, Findings.slice(half))),
    ];
  }
}
