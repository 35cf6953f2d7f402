import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** The distinct hosts on which a process accepts TCP connections, as Linux writes them. */
function listeningHosts(pid: number) {
  const sockets = readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      return [readlinkSync(`/proc/${pid}/fd/${descriptor}`)];
    } catch {
      return [];
    }
  });
  const tables = readdirSync(`/proc/${pid}/net`).filter((name) => /^tcp6?$/.test(name));
  const rows = tables.flatMap((name) => readFileSync(`/proc/${pid}/net/${name}`, 'utf8').split('\n'));
  const listening = rows
    .map((row) => row.trim().split(/\s+/))
    .filter((fields) => fields[3] === '0A' && sockets.includes(`socket:[${fields[9]}]`));
  return [...new Set(listening.map((fields) => fields[1]!.split(':')[0]))];
}

/** Checks, on Linux, that a process listens on 127.0.0.1 alone and was not handed the canary key. */
export function expectPrivate(pid: number, canary: string) {
  if (process.platform !== 'linux') return;
  expect(listeningHosts(pid)).toEqual(['0100007F']);
  expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).not.toContain(canary);
}
