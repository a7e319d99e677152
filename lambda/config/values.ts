import * as z from 'zod';

function matching(pattern: RegExp, expected: string): z.ZodString {
  const error = `expected ${expected}`;
  return z.string({ error }).regex(pattern, { error });
}

export const accountId = matching(/^\d{12}$/, 'a 12-digit account id');
export const region = matching(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, 'a region such as eu-west-1');
export const roleName = matching(
  /^([\w+=,.@-]+\/)*[\w+=,.@-]{1,64}$/,
  'an IAM role name, with its path if it has one',
);
export const externalId = matching(
  /^[\w+=,.@:/-]{2,1224}$/,
  'quoted text of 2 to 1,224 letters, digits and _+=,.@:/-',
);
export const shortName = matching(/^[A-Za-z][A-Za-z0-9-]{0,31}$/, 'up to 32 letters, digits and hyphens');
export const email = matching(/^[^\s@]+@[^\s@]+\.[^\s@]+$/, 'an email address');
export const topicArn = matching(
  /^arn:[a-z-]+:sns:[a-z0-9-]+:\d{12}:[\w-]{1,256}$/,
  'the ARN of a standard SNS topic',
);
export const storeLocation = matching(
  /^(s3:\/\/[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](\/.*)?|(?!\w+:\/\/|[sS]3:|arn:).+)$/,
  's3://bucket, s3://bucket/prefix or a folder',
);
// A refinement, whose error does not quote the value: a webhook's URL is a credential.
export const secretId = z
  .string()
  .refine(
    (text) =>
      matching(/^(arn:[a-z-]+:secretsmanager:[a-z0-9-]+:\d{12}:secret:)?[\w/+=.@-]{1,512}$/, '').safeParse(
        text,
      ).success,
    "expected the name or ARN of the Secrets Manager secret that holds the webhook's URL, never the URL itself",
  );
export const keyArn = matching(/^arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key\/[\w-]+$/, 'the ARN of a KMS key');
export const tags = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));
export const dateOrTime = z.union([z.iso.date(), z.iso.datetime({ offset: true })], {
  error: 'expected a date such as 2027-03-31, or a time such as 2027-03-31T17:00:00Z',
});
