import * as z from 'zod';
import { WORK_FOLDER } from '../records.ts';
import { checkupSchema } from './checkup.ts';

// What the commands and the deployed functions say to one another. Lists stay in the state store.

export const DOCTOR_FOLDER = `${WORK_FOLDER}doctor/`;

export const planTaskSchema = z.object({ task: z.literal('doctor') });
export const batchTaskSchema = planTaskSchema.extend({ batchKey: z.string().startsWith(DOCTOR_FOLDER) });
export const testAlertTaskSchema = z.object({ task: z.literal('test-alert') });

export const planAnswerSchema = z.object({
  batches: z.array(z.object({ batchKey: z.string(), size: z.int() })),
  excluded: z.int(),
});
export const batchAnswerSchema = z.array(checkupSchema);
export const testAlertAnswerSchema = z.array(
  z.object({
    route: z.string(),
    channel: z.string(),
    destination: z.string().optional(),
    outcome: z.enum(['accepted', 'queued', 'failed']),
    error: z.string().optional(),
  }),
);

export type Task = z.infer<typeof planTaskSchema | typeof batchTaskSchema | typeof testAlertTaskSchema>;
export type PlanAnswer = z.infer<typeof planAnswerSchema>;
export type TestAlertAnswer = z.infer<typeof testAlertAnswerSchema>;

/** The state machine's events have no `task`. */
export function isTask(event: unknown): boolean {
  return typeof event === 'object' && event !== null && 'task' in event;
}
