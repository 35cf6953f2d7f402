import { QuestionFailure } from '../failure';
import type { StageUsage } from '../outcome';
import type { Bill, CallStep, EmbedStep } from '../steps';
import { addUsage } from '../usage';

/** Keeps a method's runaway loop well inside the 51,200 events of a Temporal history. */
const MAX_STEPS = 2000;
/** Outcomes pass through the run's history, so a method of many steps gets a row per stage instead. */
const MAX_USAGE_ROWS = 24;

/** The model steps that one sample took, and what their replies had cost. */
export class Trace {
  readonly steps: (CallStep | EmbedStep)[] = [];
  private readonly rows: StageUsage[] = [];

  begin(step: CallStep | EmbedStep): void {
    if (this.steps.push(step) > MAX_STEPS) {
      throw new QuestionFailure('method error', `The method took over ${MAX_STEPS} steps. Give each verb many items.`);
    }
  }

  bill({ stage, role }: CallStep | EmbedStep, bill: Bill): void {
    this.rows.push({ stage, role, ...bill });
  }

  usage(): StageUsage[] {
    if (this.rows.length <= MAX_USAGE_ROWS) return this.rows;
    const merged = new Map<string, StageUsage>();
    for (const row of this.rows) {
      const name = `${row.role}/${row.stage}`;
      const earlier = merged.get(name);
      const served = [...new Set([...(earlier?.served ?? []), ...row.served])];
      const work = earlier ? mixDigests(earlier.work, row.work) : row.work;
      merged.set(name, { ...(earlier ? addUsage(earlier, row) : row), served, work });
    }
    return [...merged.values()];
  }
}

function mixDigests(a: string, b: string): string {
  return BigInt.asUintN(128, BigInt(`0x${a}`) + BigInt(`0x${b}`)).toString(16);
}
