import { required } from '../../lib/core/failure';
import type { Manifest } from '../../lib/core/manifest';
import {
  type CallStep,
  type ClusterStep,
  type EmbedStep,
  MISSING,
  type NearestStep,
  type Steps,
  type StepUsage,
} from '../../lib/core/steps';
import type { Vector } from '../../lib/core/tools';
import { noUsage } from '../../lib/core/usage';
import { similaritiesOf } from '../../lib/models/cosine';
import type { Reply } from '../../lib/models/reply';
import { readReplyCache } from '../../lib/models/reply-cache';
import { estimateTokens } from '../../lib/models/request';
import { type StoredCall, storedCalls } from '../../lib/results/stored/stored-calls';
import type { Store } from '../../lib/store/store';
import type { Probes } from '../prepare/probe-videos';
import type { PlanCounts } from './plan-counts';
import { drawing, type Scenario, standIn, standInClusters } from './stand-ins';

type ModelStep = CallStep | EmbedStep | ClusterStep | NearestStep;
type Replies = ReadonlyMap<string, Reply>;

const NO_STEP_USAGE: StepUsage = { ...noUsage(), served: [], work: '0' };
// The clustering libraries are slow to load, and most plans need none.
const vectorMaths = () => import('../../lib/models/stored-vectors.js');

/**
 * Steps that buy nothing: they answer from the store, and count and make up the rest. One serves the questions of one
 * video, since no others share a request with them, and is then dropped.
 */
export class DrySteps {
  private readonly replyCaches = new Map<string, Promise<Replies>>();
  private readonly lookUps = new Map<string, unknown>();
  private readonly counted = new Map<string, Set<string>>();
  private readonly textLengths = new Map<string, number | undefined>();

  constructor(
    private readonly store: Store,
    private readonly manifest: Manifest,
    private readonly probes: Probes,
    private readonly planCounts: PlanCounts,
  ) {}

  under(scenario: Scenario): Steps {
    return {
      probe: async ({ source }) => required(this.probes.get(source.location)),
      extract: async () => [],
      call: (step) => this.call(step, scenario),
      embed: async (step) => {
        const calls = await this.callsOf(step);
        const missing = this.planCounts.stage(step).missing[scenario];
        if (this.count(step, calls, scenario).length > 0) missing.requests++;
        const similarities = step.queries === undefined ? undefined : drySimilarities(calls, step.queries, scenario);
        return { vectors: calls.map((call) => lastKey(call) as Vector), similarities, bill: NO_STEP_USAGE };
      },
      cluster: async (step) => {
        const { clusterStored } = await vectorMaths();
        const found = await this.lookUp(step, (replies) => clusterStored(step, replies));
        return found === MISSING ? step.jobs.map(standInClusters) : structuredClone(found);
      },
      nearest: async (step) => {
        const { nearestStored } = await vectorMaths();
        const found = await this.lookUp(step, (replies) => nearestStored(step, replies));
        if (found !== MISSING) return structuredClone(found);
        return step.searches.map(({ to, among }) =>
          to.map((vector) => ({ index: drawing(vector, scenario)(0, among.length - 1), similarity: 0.5 })),
        );
      },
    };
  }

  private async call(step: CallStep, scenario: Scenario): ReturnType<Steps['call']> {
    const calls = await this.callsOf(step);
    const fresh = new Set(this.count(step, calls, scenario));
    const missing = this.planCounts.stage(step).missing[scenario];
    missing.requests += fresh.size;
    const textLength = this.textLength(step);
    const results = calls.map((call) => {
      // A method may change what it is given, and the next scenario reads the same look-up.
      if (call.result) return structuredClone(call.result);
      const { value, tokens } = standIn(step, lastKey(call), scenario, textLength);
      if (fresh.has(call)) missing.output += tokens;
      return { value };
    });
    return { results, bill: NO_STEP_USAGE };
  }

  /** Enters each distinct request once, and returns the calls that this step would be the first to buy. */
  private count(step: CallStep | EmbedStep, calls: StoredCall[], scenario: Scenario): StoredCall[] {
    const stage = this.planCounts.stage(step);
    const missing = stage.missing[scenario];
    const [inRun, inVariant] = [this.firstTimes(step, scenario), this.firstTimes(step, `variant ${step.variant}`)];
    return calls.filter(({ attempts }) => {
      for (const [attempt, { request, reply }] of attempts.entries()) {
        const isFirst = inRun(request.key);
        if (!reply && isFirst) {
          missing.calls++;
          missing.input += estimateTokens(request);
          return true;
        }
        if (!reply || scenario !== 'expected') continue;
        if (inVariant(request.key)) stage.stored++;
        if (isFirst) this.planCounts.observe(step, reply, estimateTokens(request), attempt > 0);
      }
      return false;
    });
  }

  private firstTimes({ model, scope }: ModelStep, purpose: string): (key: string) => boolean {
    const keys = kept(this.counted, `${purpose}\n${model}\n${scope}`, () => new Set<string>());
    return (key) => keys.size < keys.add(key).size;
  }

  /** Fixed for the video, so that its questions are given the same stand-ins and go on sharing requests. */
  private textLength(step: CallStep): number | undefined {
    return kept(this.textLengths, `${step.model}/${step.stage}`, () => {
      const observed = this.planCounts.observed(step);
      return observed && observed.characters / observed.replies;
    });
  }

  private callsOf(step: CallStep | EmbedStep): Promise<StoredCall[]> {
    return this.lookUp(step, (replies) => storedCalls(step, this.manifest, replies));
  }

  /** Scenarios and variants repeat most steps, so each is worked out once. */
  private async lookUp<T>(step: ModelStep, work: (replies: Replies) => T): Promise<T> {
    const read = async (): Promise<Replies> => (await readReplyCache(this.store, step)).replies;
    const replies = await kept(this.replyCaches, `${step.model}\n${step.scope}`, read);
    return kept(this.lookUps, JSON.stringify({ ...step, variant: '', order: 0 }), () => work(replies)) as T;
  }
}

function drySimilarities(calls: StoredCall[], queries: number, scenario: Scenario): number[][] {
  const stored = calls.flatMap(({ attempts }) => attempts[0]?.reply ?? []);
  if (stored.length === calls.length) return similaritiesOf(stored, queries);
  return calls.slice(queries).map((call) => {
    const draw = drawing(lastKey(call), scenario);
    return Array.from({ length: queries }, () => draw(0, 100) / 100);
  });
}

function lastKey({ attempts }: StoredCall): string {
  return attempts.at(-1)?.request.key ?? '';
}

function kept<T>(map: Map<string, T>, key: string, make: () => T): T {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as T;
}
