import type { Lab } from '../support/lab';

// Each test waits with limits of its own, which say more when they pass than this one does.
jest.setTimeout(300_000);

/** At these prices, no run in a test comes near `AMPLE_BUDGET`. */
export const PRICES = { input: 0.1, output: 0.4 };
export const AMPLE_BUDGET = ['--budget', '1000'];

/** A run of `questions * (captions + 1)` calls. */
export function videoevent(lab: Lab, name: string, questions: number, captions: number): string[] {
  return ['run', 'videoevent', ...lab.data(questions, captions), '--set', 'background=none', '--name', name, '--json'];
}

/** A run of one call a question. */
export function blind(lab: Lab, name: string, questions: number): string[] {
  return ['run', 'blind', ...lab.data(questions).slice(0, 2), '--name', name, '--json'];
}

/** Matches the prompts of these questions of `lab.data`, for the scripted server's `hold` and `replies`. */
export const promptsOf = (...questions: number[]): string => `scene (${questions.join('|')})\\?`;

/** The counts of a run's first variant, or undefined before the run has started. */
export async function countsOf(lab: Lab, name: string): Promise<{ answered: number; failed: number } | undefined> {
  const status = await lab.vidqa(['status', name, '--json']);
  return status.code === 0 ? status.json.variants[0] : undefined;
}
