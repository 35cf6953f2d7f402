import { type Pause, pauseInForce } from '../core/control';
import type { Span } from '../core/question';
import { liveOwner } from '../store/runs/ownership';
import type { RunStore } from '../store/runs/run-store';
import { type RunSummary, summariseRun } from './scoring/summarise-run';
import { hasEnded, type RunResults } from './stored/run-results';

const UNDRIVEN = 'Its background worker has left. It goes on only while other workers serve its queues.';

export interface RunState {
  state: 'running' | 'paused' | 'cancelled' | 'completed';
  /** Why it is paused or cancelled. */
  reason: string | null;
  /** What to type to go on with it then. */
  resumeCommand: string | null;
  /** What holds up a run that is not paused. */
  waiting: string[];
}

export interface RunStatus extends RunState, RunSummary {
  name: string;
  /** Its page in the Temporal UI. */
  link: string | null;
  budget: number | null;
  /** The size of its data, where `--limit` leaves some out. */
  limitedFrom: number | null;
}

/** From the store alone, so it needs no Temporal. `unstored` is a pause that the store could not take. */
export async function readRunState(run: RunStore, results: RunResults, unstored?: Pause): Promise<RunState> {
  if (hasEnded(results)) return { state: 'completed', reason: null, resumeCommand: null, waiting: [] };
  const { control } = results;
  const [stored, owner] = await Promise.all([run.pause(control.epoch).get(), liveOwner(run)]);
  return stateUnder(run.name, pauseInForce(control, stored ?? unstored, Boolean(owner)), owner?.waiting ?? [UNDRIVEN]);
}

/** The state of a run that has not ended. */
export function stateUnder(name: string, pause: Pause | undefined, waiting: string[] = []): RunState {
  if (!pause) return { state: 'running', reason: null, resumeCommand: null, waiting };
  const resumeCommand = `vidqa resume ${name} ${pause.resumeFlag ?? ''}`.trim();
  return { state: pause.cancelled ? 'cancelled' : 'paused', reason: pause.reason, resumeCommand, waiting: [] };
}

export function runStatus(results: RunResults, state: RunState, evidenceSpans?: Map<string, Span[]>): RunStatus {
  const { manifest, control } = results;
  return {
    ...{ name: manifest.name, ...state },
    ...summariseRun(results, evidenceSpans),
    link: control.link ?? null,
    budget: control.budget ?? null,
    limitedFrom: control.count < manifest.data.size ? manifest.data.size : null,
  };
}
