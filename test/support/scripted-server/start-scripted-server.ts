import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ModelService } from './model-service';
import { errorReply, send } from './reply';
import type { Script } from './script';
import type { ScriptedServer } from './scripted-server';

const CONTROLS = ['stats', 'configure', 'reset', 'requests'] as const;
export type Control = (typeof CONTROLS)[number];

/** Starts an OpenAI-compatible server on loopback, in this process. `POST /control/NAME` does what the methods do. */
export async function startScriptedServer(script: Script = {}): Promise<ScriptedServer> {
  const service = new ModelService();
  service.configure(script);

  async function route(request: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    if (request.url?.startsWith('/v1/')) return service.handle(request, body, response);
    const control = CONTROLS.find((name) => request.url === `/control/${name}`);
    if (!control) return send(response, errorReply(404, { message: `Not found: ${request.url}` }));
    send(response, { status: 200, body: service[control](JSON.parse(body.toString() || '{}')) ?? null });
  }

  // Idle connections stay open, so that a reset is always one that the script asked for.
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      route(request, Buffer.concat(chunks), response).catch((error: Error) => {
        send(response, errorReply(400, { message: `The request is not well formed: ${error.message}` }));
      });
    });
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    stats: async () => service.stats(),
    configure: async (change) => service.configure(change),
    reset: async () => service.reset(),
    requests: async () => service.requests(),
    stop: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
