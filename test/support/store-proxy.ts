import { once } from 'node:events';
import { Agent, createServer, type IncomingMessage, type ServerResponse, request as send } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { choosePorts, LOOPBACK } from '../../infra/ports';

export type Counts = Record<string, number>;

export const totalOf = (counts: Counts): number => Object.values(counts).reduce((sum, count) => sum + count, 0);

/** Stands in front of an S3 server on loopback, makes each request take longer, and counts the requests. */
export class StoreProxy {
  /** Requests by kind, such as `LIST replies` or `PUT runs/outcomes`. Assign `{}` to count anew. */
  counts: Counts = {};
  /** Called as a request arrives. The request waits for it. */
  onRequest: ((kind: string) => unknown) | undefined;
  private port = 0;
  private readonly agent = new Agent({ keepAlive: true });
  private readonly server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    // A client sees a dead S3 server as a lost connection, not as a gateway's error.
    this.forward(request, response).catch(() => response.destroy());
  });

  constructor(
    private readonly s3Port: number,
    /** Added to each request: half on the way there, and half on the way back. */
    public delayMs: number,
  ) {}

  /** Sends a command's S3 requests through this proxy. */
  get env(): { AWS_ENDPOINT_URL: string } {
    return { AWS_ENDPOINT_URL: `http://${LOOPBACK}:${this.port}` };
  }

  /** After `stop`, it comes back on the same port. */
  async start(): Promise<this> {
    this.port = (await choosePorts({ proxy: this.port })).proxy;
    await once(this.server.listen(this.port, LOOPBACK), 'listening');
    return this;
  }

  async stop(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    this.agent.destroy();
    await closed;
  }

  private async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url: path = '', headers } = request;
    const kind = kindOf(method, path);
    this.counts[kind] = (this.counts[kind] ?? 0) + 1;
    const body = await buffer(request);
    await this.onRequest?.(kind);
    await this.travel();
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      // The Host header stays as the client signed it.
      const options = { host: LOOPBACK, port: this.s3Port, method, path, headers, agent: this.agent };
      send(options, resolve).on('error', reject).end(body);
    });
    const replyBody = await buffer(reply);
    await this.travel();
    response.writeHead(reply.statusCode ?? 502, reply.headers).end(replyBody);
  }

  private async travel(): Promise<void> {
    if (this.delayMs > 0) await sleep(this.delayMs / 2);
  }
}

/** The verb and the part of the store, for a store at `s3://BUCKET/NAME`. */
function kindOf(method: string, path: string): string {
  const { pathname, searchParams } = new URL(path, `http://${LOOPBACK}`);
  const isListing = searchParams.has('list-type');
  const key = isListing ? (searchParams.get('prefix') ?? '') : pathname.split('/').slice(2).join('/');
  const [, top = '', , inRun] = key.replace(/\.json(\.gz)?$/, '').split('/');
  return `${isListing ? 'LIST' : method} ${top === 'runs' && inRun ? `runs/${inRun}` : top}`;
}
