import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { InputError } from '../lib/core/input-error';
import { SEARCH_ATTRIBUTES } from '../lib/core/run-steps';
import { type RunningService, runningService, startService } from './background-service';
import type { Notify } from './notify';
import { LOOPBACK } from './ports';
import { findProgram } from './programs';
import { minimalEnvironment, runProgram } from './run-program';

export interface TemporalServer {
  address: string;
  uiUrl: string;
  pid: number;
}

type Port = 'grpc' | 'ui';

const NAME = 'temporal';
/** Measured in docs/architecture.md. One partition is enough for one machine, and saves forwarding between them. Fairness lets runs take turns. */
const TUNING = {
  '--sqlite-pragma': ['journal_mode=WAL', 'synchronous=NORMAL'],
  '--dynamic-config-value': [
    'matching.numTaskqueueReadPartitions=1',
    'matching.numTaskqueueWritePartitions=1',
    'matching.enableFairness=true',
    'system.enableActivityEagerExecution=true',
  ],
};
const SQLITE_SUFFIXES = ['-wal', '-shm', '-journal', ''];
/** SQLite's words for a bad file. A full disk or a locked file is no reason to give up a database. */
const SPOILED = /malformed|not a database|no such (table|column)/;

export async function runningTemporal(home: string): Promise<TemporalServer | undefined> {
  const running = runningService<Port>(home, { name: NAME, needsFile: databaseFile(home) });
  return running && describe(running);
}

/** Temporal's dev server for this home, on loopback and on a database file. It runs until `stopServices`. */
export async function startTemporal(home: string, notify: Notify): Promise<TemporalServer> {
  const running = await runningTemporal(home);
  if (running) return running;

  const program = await findProgram('temporal', notify);
  const database = databaseFile(home);
  const env = { ...minimalEnvironment(), GOGC: '400', TEMPORAL_VERSION_CHECK_DISABLED: '1' };
  const started = await startService<Port>(home, {
    name: NAME,
    usualPorts: usualPorts(),
    needsFile: database,
    async command(ports) {
      notify('Starting Temporal');
      await prepareDatabase(database);
      // Only later releases have a UI that fetches news, and the flag that stops it.
      const help = await runProgram(program, ['server', 'start-dev', '--help'], { env });
      const noNews = ['--ui-disable-news-fetch'].filter((flag) => help.includes(flag));
      return { program, args: [...serverArguments(database, ports), ...noNews], env };
    },
    async isReady(log, ports) {
      if (!log.includes(`:${ports.ui}`)) return false;
      const update = ['operator', 'namespace', 'update', '--namespace', 'default', '--retention', '720h'];
      const target = ['--address', `${LOOPBACK}:${ports.grpc}`, '--disable-config-file'];
      await runProgram(program, [...update, ...target], { env, timeout: 60_000 });
      return true;
    },
    async repair(log) {
      if (!SPOILED.test(log)) return false;
      const kept = await setAside(database);
      notify(`Temporal's database was damaged and is now ${kept}. Runs resume from their stored results.`);
      return true;
    },
  });
  return describe(started);
}

function serverArguments(database: string, ports: Record<Port, number>): string[] {
  const flags = {
    '--db-filename': [database],
    '--ip': [LOOPBACK],
    '--port': [String(ports.grpc)],
    '--ui-port': [String(ports.ui)],
    '--search-attribute': SEARCH_ATTRIBUTES.map((name) => `${name}=Keyword`),
    ...TUNING,
  };
  const pairs = Object.entries(flags).flatMap(([flag, values]) => values.flatMap((value) => [flag, value]));
  return ['server', 'start-dev', '--disable-config-file', ...pairs];
}

function usualPorts(): Record<Port, number> {
  const setting = process.env.VIDQA_TEMPORAL_PORT || '7233';
  const grpc = Number(setting);
  if (grpc === 0) return { grpc, ui: 0 };
  if (Number.isInteger(grpc) && grpc >= 1024 && grpc <= 64_000) return { grpc, ui: grpc + 1000 };
  throw new InputError(`VIDQA_TEMPORAL_PORT is "${setting}". Give a port from 1024 to 64000, or 0 for any.`);
}

async function prepareDatabase(database: string): Promise<void> {
  await mkdir(dirname(database), { recursive: true, mode: 0o700 });
  // The write-ahead log of a deleted database must not be applied to a new one.
  if (!existsSync(database)) await Promise.all(SQLITE_SUFFIXES.map((suffix) => rm(database + suffix, { force: true })));
}

async function setAside(database: string): Promise<string> {
  const kept = `${database}.damaged-${Date.now()}`;
  for (const suffix of SQLITE_SUFFIXES) {
    if (existsSync(database + suffix)) await rename(database + suffix, kept + suffix);
  }
  return kept;
}

function databaseFile(home: string): string {
  return resolve(home, 'temporal', 'temporal.db');
}

function describe({ pid, ports }: RunningService<Port>): TemporalServer {
  return { address: `${LOOPBACK}:${ports.grpc}`, uiUrl: `http://${LOOPBACK}:${ports.ui}`, pid };
}
