// What `import ... from 'vidqa'` gives a method file.
export type { Evidence } from './evidence';
export { type Failure, type FailureCause, QuestionFailure, type Result, required } from './failure';
export { InputError } from './input-error';
export { type Answer, defineMethod, type Method, type Needs, type OptionSpec, type Options } from './method';
export { letterOf, middleOf, type Question, type Span } from './question';
export type { ReplyFormat } from './reply-format';
export type { Cluster, Given, LetterScores, Prompts, Role, Tools, Vector } from './tools';
