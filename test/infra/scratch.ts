import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { identify } from '../../infra/process-identity';
import { stopServices } from '../../infra/stop-services';
import { waitUntil } from '../../infra/wait-until';

/** Gives new folders. After each test, their services are stopped, they are deleted, and the environment is reset. */
export function useScratchFolders() {
  const folders: string[] = [];
  const environment = { ...process.env };
  afterEach(async () => {
    await Promise.all(folders.map(stopServices));
    for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, environment);
  });
  return () => {
    folders.push(mkdtempSync(join(tmpdir(), 'vidqa infra-')));
    return folders.at(-1)!;
  };
}

export async function kill(pid: number) {
  process.kill(pid, 'SIGKILL');
  await waitUntil(() => !identify(pid), 30_000);
}
