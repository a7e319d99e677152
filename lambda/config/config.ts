import * as z from 'zod';
import { InputError } from '../errors.ts';
import { readTextFile } from '../input/text-file.ts';
import { strictObject, validate } from '../input/validate.ts';
import { parseYaml } from '../input/yaml.ts';
import { severitySchema } from '../rules/finding.ts';
import * as values from './values.ts';

/** One file drives both `run` and the CDK app. docs/configuration.md describes each key. */
export const configSchema = strictObject({
  name: values.fleetName.default('eks-webhook-auditor'),
  accounts: z.array(values.accountId).min(1).optional(),
  regions: z.array(values.region).min(1).optional(),
  roleName: values.roleName.default('EksWebhookAuditor'),
  externalId: values.externalId.optional(),
  store: values.storeLocation.optional(),
  topicArn: values.topicArn.optional(),
  alertAt: severitySchema.default('medium'),
  emails: z.array(values.email).default([]),
  scheduleMinutes: z.int().min(5).max(1440).default(15),
});

export type Config = z.infer<typeof configSchema>;

export function readConfig(file: string): Config {
  return validate(configSchema, parseYaml(readTextFile(file), file), file);
}

/** For the keys that the stack fills in by itself, but that `run` must be given. */
export function required(config: Config, key: 'store' | 'topicArn', file: string): string {
  const value = config[key];
  const expected = key === 'store' ? 's3://bucket or a folder' : 'the ARN of an SNS topic';
  if (value === undefined) throw new InputError(`${file}: ${key}: expected ${expected}, got nothing`);
  return value;
}
