import * as http from 'node:http';
import * as https from 'node:https';
import { buffer } from 'node:stream/consumers';

export interface Reply {
  status: number;
  headers: http.OutgoingHttpHeaders;
  body: string | Buffer;
}

export const jsonReply = (value: unknown, status = 200, headers = {}): Reply => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(value),
});

export async function send(url: string, options: https.RequestOptions = {}, body?: string | Buffer) {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const transport = url.startsWith('https:') ? https : http;
    transport
      .request(url, { agent: false, ...options }, resolve)
      .on('error', reject)
      .end(body);
  });
  return { status: response.statusCode!, headers: response.headers, body: await buffer(response) };
}

/** Turns a function from request to reply into a listener. One that throws answers 500. */
export function replyWith(answer: (request: http.IncomingMessage, body: Buffer) => Reply | Promise<Reply>) {
  return async (request: http.IncomingMessage, response: http.ServerResponse) => {
    try {
      const { status, headers, body } = await answer(request, await buffer(request));
      response.writeHead(status, headers).end(body);
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  };
}
