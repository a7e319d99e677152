export { Auditor } from './auditor.ts';
export { Collector } from './collector.ts';
export { MemberRoleStackSet } from './member-role-stack-set.ts';
export { MemberRole } from './member-role.ts';
export type * from './props.ts';
