/** Shows one line of progress to the user. */
export type Notify = (line: string) => void;
