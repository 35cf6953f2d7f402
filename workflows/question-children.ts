import {
  ApplicationFailure,
  type ChildWorkflowHandle,
  condition,
  isCancellation,
  sleep,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { messageOf } from '../lib/core/failure';
import { methodErrorOutcome } from '../lib/core/outcome';
import {
  type PendingSample,
  RUN_ATTRIBUTE,
  type RunInput,
  type SampleEnd,
  type SampleFate,
  STATE_ATTRIBUTE,
  VARIANT_ATTRIBUTE,
} from '../lib/core/run-steps';
import { sampleWorkflowId } from '../lib/core/sample';
import { runSteps } from './activity-calls';
import { asText } from './as-text';
import type { SampleWorkflow } from './sample-workflow';

const MOST_LOSSES = 3;

/** A run workflow's question workflows. They outlive it when it continues as new, and its successor takes them over. */
export class QuestionChildren {
  /** The open ones by id, each with the function that takes its fate. */
  private readonly open = new Map<string, (fate: SampleFate) => void>();
  /** Those of the run's predecessor. Temporal tells only a parent of a child's end, so these are polled. */
  private readonly carried: Set<string>;
  private readonly losses: Record<string, number>;
  private starting = 0;

  constructor(
    private readonly input: RunInput,
    private readonly hasOwnMethods: boolean,
  ) {
    this.carried = new Set(input.carried);
    this.losses = input.losses ?? {};
  }

  get carriedCount(): number {
    return this.carried.size;
  }

  /** Temporal may drop a child whose start it has not confirmed when the parent closes. */
  async allStarted(): Promise<void> {
    await condition(() => this.starting === 0);
  }

  handOver(): RunInput {
    return { ...this.input, carried: [...new Set([...this.open.keys(), ...this.carried])], losses: this.losses };
  }

  /** Runs a sample's workflow to its end. One that is lost is started again, but not for ever. */
  async run(sample: PendingSample): Promise<SampleEnd> {
    const id = sampleWorkflowId(workflowInfo().workflowId, sample.variantName, sample.id);
    for (;;) {
      const fate = await new Promise<SampleFate>((resolve, reject) => {
        this.open.set(id, resolve);
        if (!this.carried.has(id)) this.execute(id, sample).then(resolve, reject);
      });
      this.open.delete(id);
      this.carried.delete(id);
      if ('broke' in fate) return { answer: 'none', outcome: methodErrorOutcome(fate.broke, sample.round) };
      if (!('lost' in fate)) return fate;
      this.losses[id] = (this.losses[id] ?? 0) + 1;
      if (this.losses[id] < MOST_LOSSES) continue;
      const message = `Its workflow was terminated or lost ${MOST_LOSSES} times before it had an answer. The last time: ${fate.lost}`;
      return { answer: 'none', outcome: methodErrorOutcome(message, sample.round) };
    }
  }

  /** Polls the carried ones. In a quiet run with a user's method, which may break its workflow, it polls every open one. */
  async inspect(isQuiet: boolean): Promise<void> {
    const all = isQuiet && this.hasOwnMethods;
    if (!all && this.carried.size === 0) return;
    // Until a child has started, its id stands for an earlier workflow.
    await this.allStarted();
    const ids = [...this.open.keys()].filter((id) => all || this.carried.has(id));
    for (const [id, fate] of Object.entries(await runSteps.inspectQuestions(ids))) this.open.get(id)?.(fate);
  }

  private async execute(workflowId: string, sample: PendingSample): Promise<SampleFate> {
    this.starting++;
    const child = await this.start(workflowId, sample).finally(() => this.starting--);
    try {
      return await child.result();
    } catch (error) {
      const { cause } = error as Error;
      if (cause instanceof ApplicationFailure) return { broke: cause.stack || cause.message };
      if (isCancellation(error) && !cause) throw error;
      // If `inspect` has terminated it, the cause that it found arrives meanwhile, and stands.
      await sleep('1 s');
      return { lost: messageOf(cause ?? error) };
    }
  }

  private async start(workflowId: string, sample: PendingSample): Promise<ChildWorkflowHandle<SampleWorkflow>> {
    const { id: _id, variantName, title, ...ref } = sample;
    const { run, epoch, queues, searchable } = this.input;
    try {
      return await startChild<SampleWorkflow>('question', {
        workflowId,
        args: [ref, { run, epoch, queues }],
        parentClosePolicy: 'ABANDON',
        // A runaway method is stopped after 3 s, and the tasks of 40 such questions may be in line for one thread.
        workflowTaskTimeout: this.hasOwnMethods ? '150 s' : undefined,
        staticSummary: asText(title),
        searchAttributes: searchable
          ? { [RUN_ATTRIBUTE]: [ref.run], [VARIANT_ATTRIBUTE]: [variantName], [STATE_ATTRIBUTE]: ['running'] }
          : undefined,
      });
    } catch (error) {
      if ((error as Error).name !== 'WorkflowExecutionAlreadyStartedError') throw error;
      // An earlier launch left it open.
      await runSteps.terminateQuestion(workflowId);
      return this.start(workflowId, sample);
    }
  }
}
