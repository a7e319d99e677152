import { createServer } from 'node:http';
import { jsonReply, replyWith } from '../../lab/host/http.ts';
import { listen } from '../../lab/host/network.ts';

const BURST = 30;
const CALLS_PER_MS = 10 / 1000;
const LENGTHS = {
  SchemaVersion: 10,
  Id: 512,
  GeneratorId: 512,
  Title: 256,
  Description: 1_024,
  CreatedAt: 30,
  UpdatedAt: 30,
};

const failure = (name: string, status: number) =>
  jsonReply({ Message: name }, status, { 'x-amzn-errortype': name });

function faultIn(finding) {
  const fields = Object.entries<string>(finding.ProductFields ?? {});
  const { Resources = [], Remediation, FindingProviderFields } = finding;
  const checks = {
    ...Object.fromEntries(
      Object.entries(LENGTHS).map(([name, most]) => [
        name,
        finding[name]?.length > 0 && finding[name].length <= most,
      ]),
    ),
    size: Buffer.byteLength(JSON.stringify(finding)) <= 240_000,
    Resources:
      Resources.length >= 1 && Resources.length <= 32 && Resources.every(({ Type, Id }) => Type && Id),
    Remediation: !Remediation || Remediation.Recommendation.Text.length <= 512,
    ProductFields:
      fields.length <= 50 && fields.every(([name, value]) => name.length <= 128 && value.length <= 2_048),
    Severity: /^(INFORMATIONAL|LOW|MEDIUM|HIGH|CRITICAL)$/.test(FindingProviderFields?.Severity?.Label),
    Types: FindingProviderFields?.Types?.every((type) => type.split('/').length <= 3),
  };
  return Object.keys(checks).find((name) => !checks[name]);
}

/** BatchImportFindings with its documented limits, for the default product of one account. */
export async function startSecurityHub(account: string, region = 'us-east-1') {
  const product = `arn:aws:securityhub:${region}:${account}:product/${account}/default`;
  const hub = {
    findings: new Map(),
    imports: 0,
    throttled: 0,
    /** The error code for a finding. InvalidInputException fails its whole call. */
    errorFor: (() => undefined) as (finding) => string | undefined,
  };
  let [tokens, filledAt] = [BURST, performance.now()];
  const answer = replyWith((_request, body) => {
    const now = performance.now();
    [tokens, filledAt] = [Math.min(BURST, tokens + (now - filledAt) * CALLS_PER_MS), now];
    if (tokens < 1) {
      hub.throttled++;
      return failure('TooManyRequestsException', 429);
    }
    tokens--;
    const { Findings } = JSON.parse(body.toString());
    if (
      Findings.length > 100 ||
      body.length > 6_000_000 ||
      Findings.map(hub.errorFor).includes('InvalidInputException')
    )
      return failure('InvalidInputException', 400);
    if (Findings.some(({ AwsAccountId, ProductArn }) => AwsAccountId !== account || ProductArn !== product))
      return failure('AccessDeniedException', 403);

    const FailedFindings = Findings.flatMap((finding) => {
      const fault = faultIn(finding);
      const ErrorCode = hub.errorFor(finding) ?? (fault && 'InvalidInput');
      if (ErrorCode) return { Id: finding.Id, ErrorCode, ErrorMessage: fault ?? 'Not imported' };
      hub.imports++;
      if (finding.UpdatedAt > (hub.findings.get(finding.Id)?.UpdatedAt ?? ''))
        hub.findings.set(finding.Id, finding);
      return [];
    });
    const FailedCount = FailedFindings.length;
    return jsonReply({ FailedCount, SuccessCount: Findings.length - FailedCount, FailedFindings });
  });
  const { port, close } = await listen(createServer(answer), '127.0.0.1');
  return Object.assign(hub, { url: `http://127.0.0.1:${port}`, stop: close });
}
