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
