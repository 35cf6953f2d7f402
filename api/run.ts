import type { RunStatus } from '../lib/results/run-status';
import { openStore } from '../lib/store/open-store';
import { RunStore } from '../lib/store/runs/run-store';
import { type ExecuteOptions, executeRun } from './launch/execute-run';
import { checkLaunch, type Launch } from './launch/launch';
import { checkSameRun, writeRecords } from './launch/write-records';
import { type PreparedRun, prepareRun } from './prepare/prepare-run';
import type { RunOptions } from './prepare/run-options';
import { openAiBaseUrl } from './settings/endpoints';
import { writeLaunchRecord } from './settings/launch-record';
import { ggufModelsOf } from './settings/local-endpoints';
import { makeHome, readSettings, type Settings } from './settings/settings';

/** Starts a run, or resumes it if it exists, and resolves when it has ended or paused. */
export async function run(options: RunOptions & ExecuteOptions): Promise<RunStatus> {
  const settings = await readSettings(options);
  return runPrepared(await prepareRun(options, settings), options, settings);
}

export async function runPrepared(
  prepared: PreparedRun,
  options: RunOptions & ExecuteOptions,
  settings: Settings,
): Promise<RunStatus> {
  for (const warning of prepared.warnings) settings.notify(`Warning: ${warning}`);
  makeHome(settings.home);
  const store = await openStore(settings.store, { create: true });
  try {
    const launch = launchOf(new RunStore(store, prepared.manifest.name), prepared, options, settings);
    await checkSameRun(launch.run, prepared);
    // A run that is refused leaves nothing behind. One that has begun may be finished, and then needs no key.
    if (!(await launch.run.control.get())) checkLaunch(launch, options.budget);
    const { baseUrl, apiKeyEnv } = options;
    const record = {
      store: store.location,
      config: settings.configFile,
      baseUrl,
      apiKeyEnv,
      openAiBaseUrl: openAiBaseUrl(),
      ownCode: launch.ownCode,
      ggufModels: ggufModelsOf(launch.manifest),
    };
    await Promise.all([writeLaunchRecord(settings.home, launch.run.name, record), writeRecords(launch.run, prepared)]);
    // Only the launch is kept, so that a large caption file is not held in memory for the length of the run.
    prepared.tracks.clear();
    prepared.questions.length = 0;
    return await executeRun(launch, options);
  } finally {
    store.close();
  }
}

export function launchOf(
  store: RunStore,
  prepared: PreparedRun,
  launchOptions: RunOptions,
  settings: Settings,
): Launch {
  const { manifest, count, endpoints, methods, letters } = prepared;
  return {
    ...{ run: store, settings, manifest, count, endpoints, launchOptions },
    ownCode: methods.flatMap(({ own }) => own ?? []),
    letters,
  };
}
