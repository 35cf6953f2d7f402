import { join } from 'node:path';
import { DeleteObjectCommand, paginateListObjectsV2, type S3Client } from '@aws-sdk/client-s3';
import type { Lab } from './lab';
import { directClient, type SeaweedFs, startSeaweedFs } from './seaweedfs';
import { StoreProxy } from './store-proxy';

/** What a request to S3 takes from another region, or on a bad day. */
export const SLOW_STORE_MS = 100;

/** SeaweedFS behind a proxy that delays and counts requests. While it is open, the lab's commands can reach it. */
export class SlowStore {
  proxy!: StoreProxy;
  private s3!: SeaweedFs;
  private readonly proxies: StoreProxy[] = [];

  constructor(
    private readonly lab: Lab,
    private readonly delayMs = SLOW_STORE_MS,
  ) {}

  async open(): Promise<this> {
    await this.startServer();
    this.proxy = await this.addProxy();
    this.lab.env = { ...this.lab.env, ...this.s3.env, ...this.proxy.env };
    return this;
  }

  async close(): Promise<void> {
    await Promise.all([...this.proxies.map((proxy) => proxy.stop()), this.s3?.stop()]);
  }

  /** The value of `--store`. Each name is a store of its own. */
  location(name: string): string {
    return `s3://${this.s3.bucket}/${name}`;
  }

  /** Another way to the same server, to count, delay or cut off one command's requests alone. */
  async addProxy(delayMs = this.delayMs): Promise<StoreProxy> {
    const proxy = await new StoreProxy(this.s3.ports['s3.port'], delayMs).start();
    this.proxies.push(proxy);
    return proxy;
  }

  /** How many workers have a meter in the run that is named like its store. */
  async spenders(name: string): Promise<number> {
    return (await this.keys(`${name}/runs/${name}/meters/`)).length;
  }

  killServer(): Promise<void> {
    return this.s3.stop();
  }

  /** After `killServer`, it comes back with its data and ports. */
  async startServer(): Promise<void> {
    this.s3 = await startSeaweedFs(join(this.lab.folder, 's3'), this.s3?.ports);
  }

  /** Every key in the bucket that starts with this. It is read past the proxy. */
  keys(prefix: string): Promise<string[]> {
    return this.withClient(async (client) => {
      const keys: string[] = [];
      for await (const page of paginateListObjectsV2({ client }, { Bucket: this.s3.bucket, Prefix: prefix }))
        keys.push(...(page.Contents ?? []).flatMap(({ Key }) => Key ?? []));
      return keys;
    });
  }

  async deleteAll(prefix: string): Promise<void> {
    const keys = await this.keys(prefix);
    await this.withClient((client) =>
      Promise.all(keys.map((Key) => client.send(new DeleteObjectCommand({ Bucket: this.s3.bucket, Key })))),
    );
  }

  private withClient<T>(work: (client: S3Client) => Promise<T>): Promise<T> {
    const client = directClient(this.s3.env);
    return work(client).finally(() => client.destroy());
  }
}

// Scripts use `SlowStore` too, and are type-checked without jest's globals.
declare const beforeAll: (hook: () => unknown) => void;
declare const afterAll: typeof beforeAll;

/** One slow store for a test file. */
export function useSlowStore(lab: Lab): SlowStore {
  const store = new SlowStore(lab);
  beforeAll(() => store.open());
  afterAll(() => store.close());
  return store;
}
