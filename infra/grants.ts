import { ArnFormat, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';

/** The CDK's own grants use wildcards such as `s3:GetObject*`. These name each action. */
export function allow(
  grantee: iam.IGrantable,
  actions: string[],
  resources: string[],
  conditions?: iam.Conditions,
): void {
  if (resources.length > 0)
    grantee.grantPrincipal.addToPrincipalPolicy(new iam.PolicyStatement({ actions, resources, conditions }));
}

/** For a topic or secret of the user's, whose key the stack cannot know. The key's own policy still decides. */
export function allowKeysThrough(grantee: iam.IGrantable, service: string, actions: string[]): void {
  allow(grantee, actions, ['*'], { StringLike: { 'kms:ViaService': `${service}.*` } });
}

/** `secrets` are names or ARNs. */
export function allowSecrets(role: iam.IRole, secrets: string[], moreActions: string[] = []): void {
  if (secrets.length === 0) return;
  const arns = secrets.flatMap((secret) => secretArns(Stack.of(role), secret));
  allow(role, ['secretsmanager:GetSecretValue', ...moreActions], arns);
  allowKeysThrough(role, 'secretsmanager', ['kms:Decrypt']);
}

/** Secrets Manager ends an ARN with six characters of its own, which a name or a partial ARN lacks. */
function secretArns(stack: Stack, secret: string): string[] {
  const suffixed = `${secret}-??????`;
  // A value that begins with a token is taken for `secret.secretArn`.
  if (secret.startsWith('arn:') || secret.startsWith('${Token[')) return [secret, suffixed];
  return [
    stack.formatArn({
      service: 'secretsmanager',
      resource: 'secret',
      resourceName: suffixed,
      arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    }),
  ];
}
