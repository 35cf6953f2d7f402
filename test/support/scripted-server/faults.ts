import type { ServerResponse } from 'node:http';
import { errorReply, send } from './reply';
import { FAULTS, type Fault, type Script } from './script';

export function drawFault({ faults }: Script, random: () => number): Fault | undefined {
  if (!faults) return undefined;
  let draw = random();
  return FAULTS.find((fault) => {
    draw -= faults[fault] ?? 0;
    return draw < 0;
  });
}

export const INJECT: Record<Fault, (response: ServerResponse) => void> = {
  429: (response) => {
    const error = { message: 'Rate limit reached. Please try again in 20ms.', code: 'rate_limit_exceeded' };
    send(response, errorReply(429, { ...error, type: 'requests' }, { 'retry-after-ms': '20' }));
  },
  500: (response) => send(response, errorReply(500, { message: 'The server had an error.', type: 'server_error' })),
  503: (response) => send(response, errorReply(503, { message: 'The server is overloaded.', type: 'server_error' })),
  reset: (response) => response.socket?.resetAndDestroy(),
  stall: () => {},
  'stalled body': (response) => startBody(response),
  'cut body': (response) => startBody(response, () => response.destroy()),
  html: (response) => {
    const body = '<!doctype html><title>Gateway</title><p>Please wait a moment.</p>';
    send(response, { status: 200, body, headers: { 'content-type': 'text/html' } });
  },
};

function startBody(response: ServerResponse, then?: () => void): void {
  response.writeHead(200, { 'content-type': 'application/json', 'content-length': 500 });
  response.write('{"object":"chat.completion","choices":[{"index":0,', then);
}
