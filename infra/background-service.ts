import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { cacheFolder } from './cache';
import { endProcess } from './end-process';
import { choosePorts } from './ports';
import { identify, isAlive, type ProcessIdentity } from './process-identity';
import { readRecord, recordFile, writeRecord } from './service-record';
import { waitUntil } from './wait-until';
import { withLock } from './with-lock';

const START_LIMIT_MS = 180_000;

export interface Command {
  program: string;
  args: readonly string[];
  /** The whole environment: nothing else is inherited. */
  env: NodeJS.ProcessEnv;
}

export interface Service<Port extends string = never> {
  /** Unique in the home, and usable as a file name. */
  name: string;
  /** A service without ports counts as a worker, and is stopped before those with ports. 0 means any port. */
  usualPorts?: Record<Port, number>;
  /** A running service is restarted when this file has been deleted. */
  needsFile?: string;
  /** Called only while the service is down and no other command can start it. */
  command(ports: Record<Port, number>): Command | Promise<Command>;
  /** Polled after the start, with what the service has printed. Without it, the service is ready at once. */
  isReady?(log: string, ports: Record<Port, number>): boolean | Promise<boolean>;
  /** Called after a failed start. If it returns true, it has removed the cause and the start is tried once more. */
  repair?(log: string): Promise<boolean>;
}

export interface RunningService<Port extends string = never> {
  pid: number;
  ports: Record<Port, number>;
  logFile: string;
}

export function runningService<Port extends string = never>(
  home: string,
  { name, needsFile }: Pick<Service<Port>, 'name' | 'usualPorts' | 'needsFile'>,
): RunningService<Port> | undefined {
  const record = readRecord(home, name);
  if (!record?.ready || !isAlive(record.process) || (needsFile && !existsSync(needsFile))) return undefined;
  return { pid: record.process.pid, ports: record.ports as Record<Port, number>, logFile: logFile(home, name) };
}

/** Starts a process that outlives this one until `stopServices`, unless the home has it running already. */
export async function startService<Port extends string = never>(
  home: string,
  service: Service<Port>,
): Promise<RunningService<Port>> {
  const startOrRepair = async (): Promise<RunningService<Port>> => {
    const started =
      (await tryToStart(home, service)) ??
      ((await service.repair?.(readLog(home, service.name))) ? await tryToStart(home, service) : undefined);
    if (started) return started;
    const lastLines = readLog(home, service.name).trim().slice(-1500);
    throw new Error(`${service.name} did not start. Its log, ${logFile(home, service.name)}, ends:\n${lastLines}`);
  };
  return withLock(recordFile(home, service.name), async () => {
    const running = runningService(home, service);
    if (running) return running;
    // Two homes that start at once would otherwise both find the usual ports free.
    return service.usualPorts ? withLock(join(cacheFolder(), 'ports', service.name), startOrRepair) : startOrRepair();
  });
}

async function tryToStart<Port extends string>(
  home: string,
  service: Service<Port>,
): Promise<RunningService<Port> | undefined> {
  const { name, isReady } = service;
  const previous = readRecord(home, name);
  // The previous process is still alive only if `needsFile` was deleted, or the command that was starting it was
  // killed.
  if (previous) await endProcess(previous.process);
  const ports = await choosePorts(service.usualPorts ?? ({} as Record<Port, number>), previous?.ports);
  const child = await spawnDetached(await service.command(ports), logFile(home, name));
  if (!child) return undefined;
  try {
    writeRecord(home, name, { process: child, ports, ready: false });
    const isReadyOrDead = async (): Promise<boolean> =>
      !isAlive(child) || !isReady || isReady(readLog(home, name), ports);
    if ((await waitUntil(isReadyOrDead, START_LIMIT_MS)) && isAlive(child)) {
      writeRecord(home, name, { process: child, ports, ready: true });
      return { pid: child.pid, ports, logFile: logFile(home, name) };
    }
  } catch (error) {
    await endProcess(child);
    throw error;
  }
  await endProcess(child);
  return undefined;
}

async function spawnDetached({ program, args, env }: Command, log: string): Promise<ProcessIdentity | undefined> {
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
  if (existsSync(log)) renameSync(log, `${log}.previous`);
  const output = openSync(log, 'a', 0o600);
  const child = spawn(program, args, { env, detached: true, stdio: ['ignore', output, output] });
  closeSync(output);
  child.unref();
  await once(child, 'spawn');
  return identify(child.pid as number);
}

function logFile(home: string, name: string): string {
  return resolve(home, 'logs', `${name}.log`);
}

function readLog(home: string, name: string): string {
  return readFileSync(logFile(home, name), 'utf8');
}
