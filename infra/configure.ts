import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FileSystem, Stack, Token } from 'aws-cdk-lib';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import type { Config } from '../lambda/config/config.ts';
import { DEPLOYED } from '../lambda/config/deployed.ts';
import { InputError } from '../lambda/errors.ts';

/** Lambda allows 4 KB of environment in all, and what the stack fills in takes up to 1.5 KB of it. */
const MAX_INLINE_BYTES = 2_400;

/** Hands functions the configuration: in their environment if it fits, and otherwise in a layer. */
export function configure(
  scope: Construct,
  functions: lambda.Function[],
  {
    config,
    filledIn,
    routeTopicPrefix,
  }: { config: Config; filledIn: Partial<Config>; routeTopicPrefix: string },
): void {
  const own = JSON.stringify(config);
  const layer = Buffer.byteLength(own) > MAX_INLINE_BYTES ? configLayer(scope, own) : undefined;
  for (const fn of functions) {
    fn.addEnvironment(
      DEPLOYED.config,
      Stack.of(scope).toJsonString({ ...(layer ? {} : config), ...filledIn }),
    );
    fn.addEnvironment(DEPLOYED.routeTopicPrefix, routeTopicPrefix);
    if (!layer) continue;
    fn.addLayers(layer);
    fn.addEnvironment(DEPLOYED.configFile, '/opt/config.json');
  }
}

function configLayer(scope: Construct, json: string): lambda.ILayerVersion {
  if (Token.isUnresolved(json)) {
    throw new InputError(
      `${scope.node.path}: a configuration of over ${MAX_INLINE_BYTES} bytes cannot hold values that are known only at deployment`,
    );
  }
  const folder = FileSystem.mkdtemp('auditor-config-');
  writeFileSync(join(folder, 'config.json'), json);
  return new lambda.LayerVersion(scope, 'Configuration', { code: lambda.Code.fromAsset(folder) });
}
