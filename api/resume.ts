import { FAILURE_CAUSES, type FailureCause } from '../lib/core/failure';
import { InputError } from '../lib/core/input-error';
import type { RunStatus } from '../lib/results/run-status';
import type { RunStore } from '../lib/store/runs/run-store';
import { type ExecuteOptions, executeRun } from './launch/execute-run';
import { checkLaunch } from './launch/launch';
import { storedLaunch } from './launch/stored-launch';
import { checkLaunchOptions, type LaunchOptions } from './prepare/run-options';
import { openAiBaseUrl, type ServerOptions } from './settings/endpoints';
import { writeLaunchRecord } from './settings/launch-record';
import { nearestName } from './settings/nearest-name';
import { makeHome, type Place } from './settings/settings';
import { withRun } from './settings/with-run';

export type ResumeOptions = Place & LaunchOptions & ServerOptions & ExecuteOptions;

/** Goes on with a run, with the models and limits that it had. */
export function resume(name: string, options: ResumeOptions = {}): Promise<RunStatus> {
  return goOn(name, options);
}

/** Asks the failed questions again, or those of some causes. Their usable replies are not bought again. */
export async function retry(
  name: string,
  options: ResumeOptions & { causes?: FailureCause[] } = {},
): Promise<RunStatus> {
  const { causes = FAILURE_CAUSES, notify } = options;
  const unknown = causes.find((cause) => !FAILURE_CAUSES.includes(cause));
  if (unknown !== undefined)
    throw new InputError(`There is no cause "${unknown}". ${nearestName(unknown, FAILURE_CAUSES)}`);
  return goOn(name, options, async (run) => {
    const count = await reopenFailed(run, causes);
    notify?.(`Retrying ${count} failed question(s)`);
  });
}

async function goOn(
  name: string,
  options: ResumeOptions,
  first?: (run: RunStore) => Promise<void>,
): Promise<RunStatus> {
  checkLaunchOptions(options);
  return withRun(name, options, async (opened) => {
    const { run, settings, record } = opened;
    const launch = await storedLaunch(opened, options);
    const { baseUrl = record?.baseUrl, apiKeyEnv = record?.apiKeyEnv } = options;
    makeHome(settings.home);
    await writeLaunchRecord(settings.home, name, {
      store: settings.store,
      config: settings.configFile,
      baseUrl,
      apiKeyEnv,
      openAiBaseUrl: record ? record.openAiBaseUrl : openAiBaseUrl(),
      ownCode: launch.ownCode,
      ggufModels: record?.ggufModels,
    });
    if (first) checkLaunch(launch, options.budget);
    await first?.(run);
    return executeRun(launch, options);
  });
}

async function reopenFailed(run: RunStore, causes: readonly FailureCause[]): Promise<number> {
  let count = 0;
  for (const number of await run.outcomePages()) {
    const page = (await run.outcomes(number).get()) ?? {};
    const failed = Object.entries(page).filter(
      ([, slot]) => slot.state === 'failed' && slot.failure && causes.includes(slot.failure.cause),
    );
    for (const [key, { round }] of failed) page[key] = { state: 'pending', round: round + 1 };
    if (failed.length > 0) await run.outcomes(number).put(page);
    count += failed.length;
  }
  return count;
}
