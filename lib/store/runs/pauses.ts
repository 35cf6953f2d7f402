import type { Control, Pause } from '../../core/control';
import type { RunStore } from './run-store';

export const INTERRUPTED: Pause = { reason: 'It was interrupted.' };
export const OWNER_GONE: Pause = { reason: 'The command that was running it has ended.' };

export function storeFull(location: string): Pause {
  return { reason: `The store ${location} is full. Free some space, then resume.` };
}

export function recordsDamaged(location: string): Pause {
  const remedy = 'Give its "vidqa run" command again: that rewrites them, and buys no stored reply.';
  return { reason: `The run's records in ${location} are missing or damaged. ${remedy}` };
}

export function isInForce(pause: Pause | undefined): pause is Pause {
  return pause !== undefined && (pause.until ?? Infinity) > Date.now();
}

/** The stored reason why a run may not spend now. */
export async function readPause(run: RunStore, { epoch }: Control): Promise<Pause | undefined> {
  const pause = await run.pause(epoch).get();
  return isInForce(pause) ? pause : undefined;
}

/** The first reason stands, unless it would end by itself and this one does not. */
export async function addPause(run: RunStore, control: Control, pause: Pause): Promise<void> {
  const earlier = await readPause(run, control);
  if (!earlier || (earlier.until && !pause.until)) await run.pause(control.epoch).put(pause);
}
