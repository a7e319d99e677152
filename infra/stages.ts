import { Duration, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import type { Config } from '../lambda/config/config.ts';
import { DEPLOYED } from '../lambda/config/deployed.ts';
import { RUNS_FOLDER, SILENCES_KEY, STATE_KEY } from '../lambda/evidence/layout.ts';
import { WORK_FOLDER } from '../lambda/job/records.ts';
import { unique } from '../lambda/lists.ts';
import { allow } from './grants.ts';
import { Handler } from './handler.ts';
import { hubRoleNames } from './identity.ts';
import { STAGE_LIMITS } from './stage-limits.ts';
import type { Storage } from './storage.ts';

const LIST_ACCOUNTS = [
  'organizations:ListAccounts',
  'organizations:ListAccountsForParent',
  'organizations:ListOrganizationalUnitsForParent',
];
const MOST_ACCOUNTS_NAMED = 30;
const WORK_FILES = `${WORK_FOLDER}*`;
const ALL_RUNS = `${RUNS_FOLDER}*`;

/** A function for each stage. Only the first two can reach an account, and only the last can write state or sign. */
export class Stages extends Construct {
  readonly discover: Handler;
  readonly audit: Handler;
  readonly report: Handler;

  constructor(scope: Construct, id: string, config: Config, storage: Storage) {
    super(scope, id);
    const { logRetentionDays, organization } = config;
    const roleNames = hubRoleNames(config.name);

    this.discover = new Handler(this, 'Discover', {
      bundle: 'discover',
      roleName: roleNames.discover,
      description: 'Finds the clusters and divides them into batches',
      ...limitsOf('discover'),
      logRetentionDays,
    });
    // It reads the evidence only to rebuild a state that was lost.
    storage.grant(this.discover.role, {
      evidence: { [ALL_RUNS]: ['GetObject'] },
      state: { [STATE_KEY]: ['GetObject'], [WORK_FILES]: ['GetObject', 'PutObject'] },
    });
    if (organization?.roleArn !== undefined)
      allow(this.discover.role, ['sts:AssumeRole'], [organization.roleArn]);
    else if (organization) allow(this.discover.role, LIST_ACCOUNTS, ['*']);

    this.audit = new Handler(this, 'Audit', {
      bundle: 'audit',
      roleName: roleNames.audit,
      description: 'Audits one batch of clusters',
      ...limitsOf('audit'),
      logRetentionDays,
    });
    storage.grant(this.audit.role, {
      evidence: { [`${ALL_RUNS}/snapshots/*`]: ['GetObject', 'PutObject'] },
      state: { [WORK_FILES]: ['GetObject', 'PutObject'] },
    });

    for (const { role } of [this.discover, this.audit])
      allow(role, ['sts:AssumeRole'], this.memberRoleArns(config));

    this.report = new Handler(this, 'Report', {
      bundle: 'report',
      description: 'Compares, stores and publishes a run',
      ...limitsOf('report'),
      logRetentionDays,
    });
    this.report.function.addEnvironment(DEPLOYED.stack, Stack.of(this).stackName);
    storage.grant(this.report.role, {
      evidence: { [ALL_RUNS]: ['GetObject', 'PutObject'], [SILENCES_KEY]: ['GetObject'] },
      state: { 'state/*': ['GetObject', 'PutObject'], [WORK_FILES]: ['GetObject'] },
    });
    allow(this.report.role, ['kms:Sign'], [storage.signingKey.keyArn]);
  }

  private memberRoleArns({ accounts, organization, collectors, roleName }: Config): string[] {
    const { partition, account: own } = Stack.of(this);
    const listed = unique([...(accounts ?? [own]), ...collectors.map(({ account }) => account)]);
    // A role's policies hold 10 KB in all, so a long list gives way to the role's name in any account.
    const isOpenEnded = organization !== undefined || listed.length > MOST_ACCOUNTS_NAMED;
    return (isOpenEnded ? ['*'] : listed).map(
      (account) => `arn:${partition}:iam::${account}:role/${roleName}`,
    );
  }
}

function limitsOf(stage: keyof typeof STAGE_LIMITS): { memorySize: number; timeout: Duration } {
  const { memorySize, timeoutMinutes } = STAGE_LIMITS[stage];
  return { memorySize, timeout: Duration.minutes(timeoutMinutes) };
}
