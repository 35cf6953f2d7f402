import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from '../background-service';
import { installNodePackages } from '../install-node-packages';
import type { Notify } from '../notify';
import { LOOPBACK } from '../ports';
import { findProgram, hasNvidiaGpu } from '../programs';
import { minimalEnvironment, runProgram } from '../run-program';
import type { GgufFiles, LocalModel } from './local-model';
import type { ServerSettings } from './text-server/server';

const NODE_LLAMA_VERSION = '3.22.3';

/** Gives the command that serves a model. */
type Engine = (serving: { model: LocalModel; files: GgufFiles; port: number; keyFile: string }) => Promise<Command>;

/** node-llama-cpp, which picks its CPU or GPU code when it starts, behind vidqa's own server. It takes no pictures. */
export async function textEngine(notify: Notify): Promise<Engine> {
  const packages = ['node-llama-cpp', ...(await linuxBuilds())].map((name) => `${name}@${NODE_LLAMA_VERSION}`);
  const runtime = await installNodePackages(packages, { optional: process.platform !== 'linux' }, notify);
  const main = join(dirname(require.resolve('#package.json')), 'dist/infra/local-model/text-server/main.js');
  return async ({ model: { id, slots, contextTokens }, files, port, keyFile }) => {
    const settings: ServerSettings = { runtime, file: files.text, id, slots, contextTokens, port, keyFile };
    return { program: process.execPath, args: [main, JSON.stringify(settings)], env: minimalEnvironment() };
  };
}

/**
 * node-llama-cpp ships its native builds as optional packages. Linux's GPU builds are large, so only those that this
 * machine can use are installed.
 */
async function linuxBuilds(): Promise<string[]> {
  if (process.platform !== 'linux') return [];
  const cpu = `@node-llama-cpp/linux-${process.arch}`;
  if (process.arch !== 'x64') return [cpu];
  // Vulkan also serves an NVIDIA GPU on a machine without CUDA's libraries.
  if (await hasNvidiaGpu()) return [cpu, `${cpu}-vulkan`, `${cpu}-cuda`, `${cpu}-cuda-ext`];
  return existsSync('/dev/dri') ? [cpu, `${cpu}-vulkan`] : [cpu];
}

/** llama.cpp's own server, which loads a vision projector. */
export async function visionEngine(notify: Notify): Promise<Engine> {
  const program = await findProgram('llama-server', notify);
  return async ({ model: { id, slots, contextTokens }, files, port, keyFile }) => {
    const values = {
      '--model': files.text,
      ...(files.vision && { '--mmproj': files.vision }),
      '--alias': id,
      '--host': LOOPBACK,
      '--port': port,
      '--api-key-file': keyFile,
      '--parallel': slots,
      '--ctx-size': slots * contextTokens,
      '--cache-ram': 256,
      '--gpu-layers': 'auto',
      '--flash-attn': 'on',
      '--reasoning': 'off',
      '--temp': 0,
    };
    const switches = ['--no-ui', '--no-slots', '--no-context-shift', '--offline'];
    const args = [...Object.entries(values).flat().map(String), ...switches];
    return { program, args, env: await llamaServerEnvironment(program) };
  };
}

async function llamaServerEnvironment(program: string): Promise<NodeJS.ProcessEnv> {
  // Threads that spin while they wait would starve Temporal and ffmpeg on a small machine.
  const env = { ...minimalEnvironment(), OMP_WAIT_POLICY: 'PASSIVE' };
  const listing = await runProgram(program, ['--list-devices'], { env });
  const devices = Array.from(listing.matchAll(/^ +(\w+): /gm), (match) => match[1]);
  // conda-forge's build uses AVX only in its BLAS library. That halves the time for an image, but must be asked for.
  return devices.join() === 'BLAS' ? { ...env, MTMD_BACKEND_DEVICE: 'BLAS' } : env;
}
