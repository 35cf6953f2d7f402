/** The longest that a run may make no call once everything is back. */
const LONGEST_GAP_SECONDS = 30;

export interface ChaosReport {
  seconds: { calm: number; chaos: number };
  /** SIGKILLs that met a live process before the run had ended, by victim. */
  killed: Record<string, number>;
  spells: Record<string, number>;
  randomFaults: number;
  /** Commands that ended by themselves and were given again, by exit code and message. */
  exits: Record<string, number>;
  /** The run's own count, and the number of exported rows. */
  answered: number;
  rows: number;
  /** Questions whose exported row is not the calm run's. */
  differing: string[];
  calmCalls: number;
  /** How far the run had come by the last kill. */
  callsAtLastKill: number;
  /** The longest wait for a model call while every process was at work and the model's server was well. */
  longestGapSeconds: number;
  /** Every reply beyond the calm run's, the tiny requests that test a failing server included. */
  boughtTwice: number;
  /** The calls in flight at each kill, and the replies of the second before it and of an S3 outage under way, added up. */
  allowedTwice: number;
}

export function brokenPromises(plan: { questions: number; kills: number }, report: ChaosReport): string[] {
  const { answered, rows, differing, boughtTwice, allowedTwice, longestGapSeconds } = report;
  const kills = Object.values(report.killed).reduce((sum, count) => sum + count, 0);
  // A command that starts while S3 is down gives up, having spent nothing. Workers, and commands under way, must not.
  const crashes = Object.keys(report.exits).filter((exit) => !/^cli( while starting|, exit 4: .*quota)/.test(exit));
  return [
    crashes.length > 0 && `Commands ended for another reason than the empty account: ${crashes.join('; ')}`,
    kills < plan.kills && `The run ended after ${kills} of ${plan.kills} kills. Give it more questions.`,
    (answered !== plan.questions || rows !== plan.questions) &&
      `${plan.questions} questions gave ${answered} answers and ${rows} rows.`,
    differing.length > 0 && `${differing.length} rows differ from the calm run's.`,
    boughtTwice > allowedTwice && `${boughtTwice} calls were bought twice, and the kills allow ${allowedTwice}.`,
    longestGapSeconds > LONGEST_GAP_SECONDS &&
      `No call was made for ${longestGapSeconds} s although everything was back. The limit is ${LONGEST_GAP_SECONDS} s.`,
  ].filter((broken) => broken !== false);
}
