import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { waitUntil } from './wait-until';

export const LOOPBACK = '127.0.0.1';

/** A free port for each name: the one used before, so that clients reconnect, else the usual one, else any. */
export async function choosePorts<Name extends string>(
  usual: Record<Name, number>,
  previous: Partial<Record<string, number>> = {},
): Promise<Record<Name, number>> {
  const chosen: Record<string, number> = {};
  for (const [name, usualPort] of Object.entries<number>(usual)) {
    const isOpen = async (port: number): Promise<boolean> =>
      port > 0 && !Object.values(chosen).includes(port) && (await isFree(port));
    const before = previous[name];
    // A server that was killed a moment ago may not have released its port yet.
    let port = before && (await waitUntil(() => isOpen(before), 1000)) ? before : usualPort;
    // Stay below the ephemeral range, where an outgoing connection could take the port while its server is down.
    while (!(await isOpen(port))) port = randomInt(20_000, 32_000);
    chosen[name] = port;
  }
  return chosen as Record<Name, number>;
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}
