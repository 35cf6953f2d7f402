import type { Prices } from '../core/model';
import { MARK_LENGTH, type StepUsage } from '../core/steps';
import { sumUsage } from '../core/usage';
import { digest } from '../store/digest';
import { type Reply, usageOf } from './reply';

/** What the distinct replies that a step used had cost, whoever bought them. */
export function stepUsage(model: string, used: ReadonlyMap<string, Reply>, prices: Prices | undefined): StepUsage {
  const replies = [...used.values()];
  return {
    ...sumUsage(replies.map((reply) => usageOf(reply, prices))),
    served: [...new Set(replies.map(({ served }) => served))].filter(Boolean),
    work: digest(model + [...used.keys()].sort().join()),
    marks: Array.from(used.keys(), (key) => Buffer.from(key, 'hex').toString('base64url').slice(0, MARK_LENGTH)).join(
      '',
    ),
  };
}
