import { karpenter } from './karpenter.ts';
import type { Operator } from './operator.ts';

/** To teach the auditor another operator, add its table here. */
export const OPERATORS: readonly Operator[] = [karpenter];

export function operatorOfCrd(name: string): Operator | undefined {
  return OPERATORS.find(({ crds }) => crds.some((crd) => crd.name === name));
}

export function operatorOfConfiguration(name: string): { operator: Operator; shipped: string } | undefined {
  return OPERATORS.flatMap((operator) =>
    operator.configurations
      .filter((configuration) => configuration.name === name)
      .map(({ shipped }) => ({ operator, shipped })),
  )[0];
}
