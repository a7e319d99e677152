import manifest from '../package.json' with { type: 'json' };

export const TOOL_NAME = 'eks-webhook-auditor';
export const TOOL_VERSION: string = manifest.version;
