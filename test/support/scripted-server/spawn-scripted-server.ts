import { fork } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Script } from './script';
import type { ScriptedServer } from './scripted-server';
import type { Control } from './start-scripted-server';

/** The same server in a child process, so that it neither waits for the caller's event loop nor adds to its memory. */
export async function spawnScriptedServer(script: Script = {}): Promise<ScriptedServer> {
  const execArgv = ['--import', pathToFileURL(require.resolve('tsx')).href];
  const child = fork(join(__dirname, 'child.ts'), { execArgv, stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const url = await new Promise<string>((resolve, reject) => {
    child.once('message', resolve).once('error', reject);
    void exited.then((code) => reject(new Error(`The scripted server exited with code ${code}.`)));
  });

  async function control(name: Control, change: Script = {}): Promise<any> {
    const settings = Object.entries(change).map(([setting, value]) => [setting, value ?? null]);
    const body = JSON.stringify(Object.fromEntries(settings));
    const response = await fetch(new URL(`/control/${name}`, url), { method: 'POST', body });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    return JSON.parse(text) ?? undefined;
  }

  await control('configure', script);
  return {
    url,
    stats: () => control('stats'),
    configure: (change) => control('configure', change),
    reset: () => control('reset'),
    requests: () => control('requests'),
    async stop() {
      child.kill();
      await exited;
    },
  };
}
