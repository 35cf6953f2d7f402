import { QuestionFailure } from '../failure';

/** Keeps a method's runaway loop well inside the 51,200 events of a Temporal history. */
const MAX_STEPS = 2000;
/** Over 25 passes of two hours of video, at a caption a second. */
const MAX_CALLS = 200_000;
const TOO_MANY_STEPS = 'The method took over 2,000 steps. Give each verb many items.';
const TOO_MANY_CALLS = 'The method asked for over 200,000 calls and embeddings, which is the limit for a question.';

/** Ends its question even if the method catches it. */
export class OverLimit extends QuestionFailure {
  constructor(message: string) {
    super('method error', message);
  }
}

/** What one question may ask for. Once it has asked for too much, everything is refused. */
export class Allowance {
  private verbs = 0;
  private steps = 0;
  private calls = 0;
  private refusal: OverLimit | undefined;

  /** Counts a verb that will take a step or more, with all its calls, before any of them is made. */
  admitVerb(calls: number): void {
    this.calls += calls;
    if (this.calls > MAX_CALLS) this.refusal ??= new OverLimit(TOO_MANY_CALLS);
    if (++this.verbs > MAX_STEPS) this.refusal ??= new OverLimit(TOO_MANY_STEPS);
    this.throwIfExceeded();
  }

  admitStep(): void {
    if (++this.steps > MAX_STEPS) this.refusal ??= new OverLimit(TOO_MANY_STEPS);
    this.throwIfExceeded();
  }

  throwIfExceeded(): void {
    if (this.refusal) throw this.refusal;
  }
}
