/** A change to one of these replaces the resource in every deployed stack. */
export const PINNED_IDS = {
  AuditorMemberRole71D644A5: 'AWS::IAM::Role',
  AuditorStagesDiscoverRole195CFE87: 'AWS::IAM::Role',
  AuditorStagesAuditRole9EA8FA56: 'AWS::IAM::Role',
  AuditorStagesReportRole15B4A7E8: 'AWS::IAM::Role',
  AuditorStorageEvidenceFDCA32AE: 'AWS::S3::Bucket',
  AuditorStorageStateF9ADBAB2: 'AWS::S3::Bucket',
  AuditorStorageSigningKey13388A19: 'AWS::KMS::Key',
  AuditorTopicsKey82BD7F59: 'AWS::KMS::Key',
  AuditorTopicsAlerts36C3F1C0: 'AWS::SNS::Topic',
};

/** Those that only some configurations make, by stack. A changed name replaces the resource too. */
export const PINNED_FOR_ORGANIZATION = {
  EksWebhookAuditor: {
    AuditorTopicsEvents42F86B34: { Type: 'AWS::SNS::Topic' },
    AuditorTopicsRoutemailB66E32FD: { Properties: { TopicName: 'EksWebhookAuditorTopics04D4F513-mail' } },
    AuditorStagesDiscoverRole195CFE87: { Properties: { RoleName: 'eks-webhook-auditor-discover' } },
    AuditorStagesAuditRole9EA8FA56: { Properties: { RoleName: 'eks-webhook-auditor-audit' } },
  },
  EksWebhookAuditorMemberRole: { MemberRole635DE2A4: { Properties: { RoleName: 'Reader' } } },
  EksWebhookAuditorStackSet: {
    MemberRolesStackSet4CC2C0BB: { Properties: { StackSetName: 'eks-webhook-auditor-member-role' } },
  },
};

export const typesById = ({ Resources }) =>
  Object.fromEntries(Object.keys(Resources).map((id) => [id, Resources[id].Type]));
