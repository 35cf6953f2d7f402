import type { Control } from '../../core/control';
import type { Presence } from '../fleet/presence';

/** Why a run that is not paused makes no progress, as far as the live workers tell. */
export function waitingReasons(run: string, { queues }: Control, live: Presence[]): string[] {
  const served = new Set(live.flatMap((presence) => presence.queues));
  const needed = new Set([queues.workflow, queues.media ?? [], ...Object.values(queues.models)].flat());
  return [
    ...[...needed].filter((queue) => !served.has(queue)).map((queue) => `no worker on queue ${queue}`),
    ...new Set(live.flatMap(({ troubles }) => (Object.hasOwn(troubles, run) ? [troubles[run] as string] : []))),
  ];
}
