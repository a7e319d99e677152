import coerce from 'semver/functions/coerce.js';
import lt from 'semver/functions/lt.js';
import major from 'semver/functions/major.js';
import type { Workload } from '../model/snapshot/backend.ts';
import type { Metadata } from '../model/snapshot/metadata.ts';

/** "v0.37.4-eks.1" is release 0.37.4. A tag such as "latest" or a commit hash is none. */
export function releaseIn(text: string | undefined): string | undefined {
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

export function imageTag(image: string): string | undefined {
  return /:([^:/]+)$/.exec(image.split('@')[0] ?? '')?.[1];
}

export function imageRelease(image: string): string | undefined {
  return releaseIn(imageTag(image));
}

/** A mirror's date tag, or an umbrella chart's version, counts something other than the application's releases. */
export function areComparable(a: string, b: string): boolean {
  return Math.abs(major(a) - major(b)) <= 1;
}

/** The last part of the repository, which a mirror leaves alone. */
export function imageName(image: string): string {
  return image.split('@')[0]?.split('/').at(-1)?.split(':')[0] ?? '';
}

export function containersOf(workload: Workload): Workload['spec']['template']['spec']['containers'] {
  return workload.spec.template.spec.containers;
}

/** The label by which `own` is from an earlier release than `current`. Those of two charts say nothing. */
export function olderLabels(
  own: Metadata,
  current: Metadata,
): { label: string; own: string; current: string } | undefined {
  const [ownChart, currentChart] = [chartRelease(own), chartRelease(current)];
  const isSameChart = ownChart !== undefined && ownChart.chart === currentChart?.chart;
  if (ownChart && currentChart && !isSameChart) return undefined;
  const candidates = [
    { label: 'app.kubernetes.io/version', own: labelledRelease(own), current: labelledRelease(current) },
    {
      label: 'helm.sh/chart',
      own: isSameChart ? ownChart.version : undefined,
      current: currentChart?.version,
    },
  ];
  for (const { label, own: was, current: is } of candidates) {
    if (was !== undefined && is !== undefined && lt(was, is)) return { label, own: was, current: is };
  }
  return undefined;
}
