import { createHash } from 'node:crypto';

export function sha256(body: Buffer | string): string {
  return createHash('sha256').update(body).digest('hex');
}
