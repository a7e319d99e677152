import { spelledOut } from '../../text.ts';

/** The SDK throws on half a surrogate pair, and SQS refuses U+FFFE and U+FFFF. Either would cost the whole alert. */
export function sendable(text: string): string {
  return text.replace(/[\p{Surrogate}\ufffe\uffff]/gu, '\ufffd');
}

/** JSON that SQS accepts and that cannot drive a terminal. It parses to the same value. */
export function sendableJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/g, spelledOut);
}
