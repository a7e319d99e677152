import { configurationChanges as changes } from '../../../lambda/compare/configuration.ts';
import { evaluate as evaluateWith } from '../../../lambda/evaluate/evaluate.ts';
import { weakenedProtections as weakened } from '../../../lambda/evaluate/rules/webhook/protection-weakened.ts';
import type { Finding } from '../../../lambda/model/finding.ts';
import type { Snapshot } from '../../../lambda/model/snapshot/snapshot.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';

export const evaluate = (snapshot: Snapshot, now?: Date) => evaluateWith(snapshot, shippedProducts(), now);

export const configurationChanges = (before: Snapshot, after: Snapshot) =>
  changes(before, after, shippedProducts());

export const weakenedProtections = (before: Snapshot, after: Snapshot, broken: Finding[]) =>
  weakened(before, after, broken, shippedProducts());
