import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type RunningService, runningService, startService } from '../background-service';
import { minimalEnvironment } from '../minimal-environment';
import type { Notify } from '../notify';
import { LOOPBACK } from '../ports';
import { findProgram } from '../programs';
import { runProgram } from '../run-program';
import { servicesFolder } from '../service-record';
import type { GgufFiles } from './convert-to-gguf';
import { LOCAL_MODEL } from './local-model';

const NAME = 'local-model';
const CONTEXT_TOKENS = 8192;

/** Serves the local model for this home through an OpenAI-compatible API on loopback, until `stopServices`. */
export async function startLocalModel(home: string, notify: Notify): Promise<{ baseUrl: string; apiKey: string }> {
  // The key keeps out web pages and the machine's other users. It outlasts a restart, as workers hold on to it.
  const keyFile = join(servicesFolder(home), `${NAME}.key`);
  const { ports } =
    runningService<'http'>(home, { name: NAME, needsFile: keyFile }) ?? (await start(home, keyFile, notify));
  return { baseUrl: `http://${LOOPBACK}:${ports.http}/v1`, apiKey: await readFile(keyFile, 'utf8') };
}

async function start(home: string, keyFile: string, notify: Notify): Promise<RunningService<'http'>> {
  const program = await findProgram('llama-server', notify);
  const { fetchWeights } = await import('./fetch-weights.js');
  const weights = await fetchWeights(notify);
  return startService(home, {
    name: NAME,
    usualPorts: { http: 0 },
    needsFile: keyFile,
    async command({ http }) {
      notify(`Starting ${LOCAL_MODEL.id}`);
      // An empty key file would leave the server open.
      if (!existsSync(keyFile) || (await readFile(keyFile)).length === 0) {
        await writeFile(keyFile, randomBytes(24).toString('hex'), { mode: 0o600 });
      }
      return { program, args: serverArguments(weights, http, keyFile), env: await serverEnvironment(program) };
    },
    isReady: (_log, { http }) =>
      fetch(`http://${LOOPBACK}:${http}/health`, { signal: AbortSignal.timeout(5000) }).then(
        (response) => response.ok,
        () => false,
      ),
  });
}

function serverArguments({ text, vision }: GgufFiles, port: number, keyFile: string): string[] {
  const { id, slots } = LOCAL_MODEL;
  const values = {
    '--model': text,
    '--mmproj': vision,
    '--alias': id,
    '--host': LOOPBACK,
    '--port': port,
    '--api-key-file': keyFile,
    '--parallel': slots,
    '--ctx-size': slots * CONTEXT_TOKENS,
    '--cache-ram': 256,
    '--gpu-layers': 'auto',
    '--flash-attn': 'on',
    '--temp': 0,
  };
  const switches = ['--no-ui', '--no-slots', '--no-context-shift', '--offline'];
  return [...Object.entries(values).flat().map(String), ...switches];
}

async function serverEnvironment(program: string): Promise<NodeJS.ProcessEnv> {
  // Threads that spin while they wait would starve Temporal and ffmpeg on a small machine.
  const env = { ...minimalEnvironment(), OMP_WAIT_POLICY: 'PASSIVE' };
  const listing = await runProgram(program, ['--list-devices'], { env });
  const devices = Array.from(listing.matchAll(/^ +(\w+): /gm), (match) => match[1]);
  // conda-forge's CPU code has no AVX. Its BLAS library has, and halves the time for an image, but only when named.
  return devices.join() === 'BLAS' ? { ...env, MTMD_BACKEND_DEVICE: 'BLAS' } : env;
}
