import coerce from 'semver/functions/coerce.js';
import type { Workload } from '../snapshot/backend.ts';
import type { Metadata } from '../snapshot/metadata.ts';

/** "v0.37.4-eks.1" is release 0.37.4. A tag such as "latest" or a commit hash is none. */
function releaseIn(text: string | undefined): string | undefined {
  return text !== undefined && /^v?\d+\.\d+\.\d+/.test(text) ? coerce(text)?.version : undefined;
}

/** The application release that an object's chart was written for. */
export function labelledRelease({ labels }: Metadata): string | undefined {
  return releaseIn(labels['app.kubernetes.io/version']);
}

/** The chart's own version, which need not be the application's. */
export function chartRelease({ labels }: Metadata): { chart: string; version: string } | undefined {
  const [, chart, version] = /^(.+?)-v?(\d+\.\d+\.\d+)/.exec(labels['helm.sh/chart'] ?? '') ?? [];
  const release = releaseIn(version);
  return chart !== undefined && release !== undefined ? { chart, version: release } : undefined;
}

export function imageRelease(image: string): string | undefined {
  return releaseIn(/:([^:/]+)$/.exec(image.split('@')[0] ?? '')?.[1]);
}

/** The last part of the repository, which a mirror leaves alone. */
export function imageName(image: string): string {
  return image.split('@')[0]?.split('/').at(-1)?.split(':')[0] ?? '';
}

export function containersOf(workload: Workload): Workload['spec']['template']['spec']['containers'] {
  return workload.spec.template.spec.containers;
}
