import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import type { Config } from '../lambda/config/config.ts';
import { WORK_FOLDER } from '../lambda/job/records.ts';
import { allow } from './grants.ts';

/** How long evidence that expired or was deleted can still be recovered. */
const RECOVERY_DAYS = 30;
const WORK_FILE_DAYS = 2;

const PRIVATE_AND_KEPT: s3.BucketProps = {
  blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
  encryption: s3.BucketEncryption.S3_MANAGED,
  enforceSSL: true,
  versioned: true,
  removalPolicy: RemovalPolicy.RETAIN,
};

type Verb = 'GetObject' | 'PutObject';

/** The evidence, the key that signs it, and the state, which must be outside both retention and Object Lock. */
export class Storage extends Construct {
  readonly evidence: s3.IBucket;
  readonly state: s3.IBucket;
  readonly signingKey: kms.IKey;

  constructor(
    scope: Construct,
    id: string,
    { retentionDays, objectLock }: Pick<Config, 'retentionDays' | 'objectLock'>,
  ) {
    super(scope, id);
    const retention = Duration.days(retentionDays);
    this.evidence = new s3.Bucket(this, 'Evidence', {
      ...PRIVATE_AND_KEPT,
      objectLockDefaultRetention: objectLock && s3.ObjectLockRetention[objectLock](retention),
      lifecycleRules: [
        { expiration: retention, noncurrentVersionExpiration: Duration.days(RECOVERY_DAYS) },
        { expiredObjectDeleteMarker: true },
      ],
    });
    this.state = new s3.Bucket(this, 'State', {
      ...PRIVATE_AND_KEPT,
      lifecycleRules: [
        { prefix: WORK_FOLDER, expiration: Duration.days(WORK_FILE_DAYS) },
        { noncurrentVersionExpiration: Duration.days(WORK_FILE_DAYS), expiredObjectDeleteMarker: true },
      ],
    });
    // Or a bucket that outlives the stack would stop requiring TLS.
    for (const { policy } of [this.evidence, this.state]) policy?.applyRemovalPolicy(RemovalPolicy.RETAIN);
    this.signingKey = new kms.Key(this, 'SigningKey', {
      description: 'Signs the manifests of eks-webhook-auditor evidence',
      keySpec: kms.KeySpec.ECC_NIST_P256,
      keyUsage: kms.KeyUsage.SIGN_VERIFY,
      removalPolicy: RemovalPolicy.RETAIN,
    });
  }

  /** Allows these verbs on each pattern of keys. */
  grant(
    grantee: iam.IGrantable,
    access: { evidence?: Record<string, Verb[]>; state?: Record<string, Verb[]> },
  ): void {
    for (const name of ['evidence', 'state'] as const) {
      const patterns = Object.entries(access[name] ?? {});
      for (const [pattern, verbs] of patterns)
        allow(
          grantee,
          verbs.map((verb) => `s3:${verb}`),
          [this[name].arnForObjects(pattern)],
        );
      // Without it S3 answers 403 for a missing key, and not 404.
      if (patterns.length > 0) allow(grantee, ['s3:ListBucket'], [this[name].bucketArn]);
    }
  }
}
