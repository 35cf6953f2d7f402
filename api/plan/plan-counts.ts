import type { Origin } from '../../lib/core/steps';
import type { Role } from '../../lib/core/tools';
import type { Reply } from '../../lib/models/reply';
import type { Scenario } from './stand-ins';

export type Work = Pick<Origin, 'variant' | 'stage'> & { role: Role; model: string };

/** Requests that the store has no reply to. Tokens are estimates from the length of the text. */
export interface Missing {
  calls: number;
  /** HTTP requests: one holds many texts to embed. */
  requests: number;
  input: number;
  output: number;
}

export interface StageCount extends Work {
  stored: number;
  missing: Record<Scenario, Missing>;
}

/** Sums over the stored replies of one model in one stage, which correct the estimates. */
export interface Observed {
  replies: number;
  /** Those that were asked for because an earlier one was unusable. */
  repeats: number;
  estimatedInput: number;
  input: number;
  cached: number;
  output: number;
  characters: number;
  ms: number;
}

/** What dry runs have counted. Its size does not depend on the number of questions. */
export class PlanCounts {
  readonly stages = new Map<string, StageCount>();
  readonly observations = new Map<string, Observed>();

  stage({ variant, stage, role, model }: Work): StageCount {
    const name = JSON.stringify([variant, stage, role]);
    const none = (): Missing => ({ calls: 0, requests: 0, input: 0, output: 0 });
    const count = this.stages.get(name) ?? {
      ...{ variant, stage, role, model },
      stored: 0,
      missing: { low: none(), expected: none(), high: none() },
    };
    this.stages.set(name, count);
    return count;
  }

  observed({ model, stage }: Work): Observed | undefined {
    return this.observations.get(`${model}/${stage}`);
  }

  observe(work: Work, reply: Reply, estimatedInput: number, isRepeat: boolean): void {
    const before = this.observed(work);
    const plus = (name: keyof Observed, more: number): number => (before?.[name] ?? 0) + more;
    this.observations.set(`${work.model}/${work.stage}`, {
      replies: plus('replies', 1),
      repeats: plus('repeats', Number(isRepeat)),
      estimatedInput: plus('estimatedInput', estimatedInput),
      input: plus('input', reply.input),
      cached: plus('cached', reply.cached ?? 0),
      output: plus('output', reply.output),
      characters: plus('characters', reply.text.length),
      ms: plus('ms', reply.ms),
    });
  }
}
