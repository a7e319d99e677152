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

export const typesById = ({ Resources }) =>
  Object.fromEntries(Object.keys(Resources).map((id) => [id, Resources[id].Type]));
