import { CreateKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import { kmsSigner } from '../../../../lambda/evidence/kms-signer.ts';
import { runJob } from '../../../../lambda/job/run.ts';
import { s3Store } from '../../../../lambda/store/s3-store.ts';
import { runCli } from '../../../cli/run-cli.ts';
import { scratchFolder } from '../../../cli/scratch-folder.ts';
import { startAws, type Aws } from '../../../lab/index.ts';
import { daysAgo, FLEET, runAged } from './evidence.ts';
import { jobOver } from './write-runs.ts';

const scratch = scratchFolder();
let aws: Aws;
beforeAll(async () => {
  aws = await startAws();
});
afterAll(() => aws.stop());

test('verifies a bucket with the KMS key of the configuration, and only reads', async () => {
  Object.assign(process.env, aws.env);
  const [evidence, state] = await Promise.all([aws.createBucket('evidence'), aws.createBucket('state')]);
  const { KeyMetadata } = await new KMSClient(aws.clientConfig).send(
    new CreateKeyCommand({ KeySpec: 'ECC_NIST_P256', KeyUsage: 'SIGN_VERIFY' }),
  );
  const config = { store: `${evidence.url}/fleet`, stateStore: state.url, signingKeyArn: KeyMetadata!.Arn! };
  const store = s3Store(config.store, undefined);
  const stateStore = s3Store(config.stateStore, undefined);
  for (const age of [2, 1])
    await runJob(
      { ...jobOver(store, FLEET), stateStore, signer: kmsSigner(config.signingKeyArn) },
      daysAgo(age),
    );

  async function verify(...args: string[]) {
    const { code, stdout } = await runCli(['verify', '--format', 'json', ...args], aws.env);
    return { code, ...JSON.parse(stdout), calls: aws.calls.splice(0) };
  }
  const withConfig = ['--config', scratch.write('auditor.json', JSON.stringify(config))];
  aws.calls.length = 0;

  const intact = await verify(...withConfig);
  expect(intact).toMatchObject({ code: 0, anchor: 'state', signatures: { validRuns: 2 } });
  expect(intact.calls).not.toContainEqual(
    expect.objectContaining({ action: expect.stringMatching(/^(Put|Delete)/) }),
  );

  const keyless = await verify('--store', config.store);
  expect(keyless).toMatchObject({ code: 3, anchor: 'newest-manifest' });
  expect(keyless.calls).not.toContainEqual(expect.objectContaining({ service: 'kms' }));

  await store.remove(runAged(2).snapshot);
  expect(await verify(...withConfig)).toMatchObject({
    code: 1,
    problems: [{ kind: 'missing', key: runAged(2).snapshot }],
  });
});
