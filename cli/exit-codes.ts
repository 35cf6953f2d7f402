export const EXIT = { error: 1, badInput: 2, failedQuestions: 3, paused: 4 } as const;
