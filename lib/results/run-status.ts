import type { Pause } from '../core/control';
import type { Span } from '../core/question';
import { isLive, readPresences } from '../store/fleet/presence';
import { OWNER_GONE, readPause } from '../store/runs/pauses';
import type { RunStore } from '../store/runs/run-store';
import { waitingReasons } from '../store/runs/waiting-reasons';
import { type RunSummary, summariseRun } from './scoring/summarise-run';
import type { RunResults } from './stored/run-results';

export interface RunState {
  state: 'running' | 'paused' | 'cancelled' | 'completed';
  /** Why it is paused or cancelled. */
  reason: string | null;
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

export function hasEnded({ variants }: RunResults): boolean {
  return variants.every(({ rows }) => rows.every(({ outcome }) => outcome));
}

/** From the store alone, so it needs no Temporal. `unstored` is a pause that the store could not take. */
export async function readRunState(run: RunStore, results: RunResults, unstored?: Pause): Promise<RunState> {
  if (hasEnded(results)) return { state: 'completed', reason: null, waiting: [] };
  const { control } = results;
  const [stored, presences] = await Promise.all([readPause(run, control), readPresences(run.store)]);
  const isOrphan = control.owner !== undefined && !isLive(presences.get(control.owner));
  const pause = stored ?? unstored;
  const lasting = pause && !pause.until ? pause : isOrphan ? OWNER_GONE : undefined;
  if (lasting) return { state: lasting.cancelled ? 'cancelled' : 'paused', reason: lasting.reason, waiting: [] };
  const waiting = pause ? [pause.reason] : waitingReasons(run.name, control, [...presences.values()].filter(isLive));
  return { state: 'running', reason: null, waiting };
}

export function runStatus(
  results: RunResults,
  { state, reason, waiting }: RunState,
  evidenceSpans?: Map<string, Span[]>,
): RunStatus {
  const { manifest, control } = results;
  return {
    ...{ name: manifest.name, state, reason, waiting },
    ...summariseRun(results, evidenceSpans),
    link: control.link ?? null,
    budget: control.budget ?? null,
    limitedFrom: control.count < manifest.data.size ? manifest.data.size : null,
  };
}
