import { messageOf, nameOf } from '../errors.ts';
import { policyDenial } from '../model/policy-denial.ts';
import type { ScopeFailure } from '../model/scope.ts';

export function scopeFailure(where: Omit<ScopeFailure, 'code' | 'error'>, error: unknown): ScopeFailure {
  return { ...where, code: nameOf(error) ?? 'Error', error: messageOf(error) };
}

export function isDeniedByPolicy({ error }: ScopeFailure): boolean {
  return policyDenial(error) !== undefined;
}
