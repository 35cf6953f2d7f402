import type { Evidence } from './evidence';
import type { Benchmark, Question, Span } from './question';
import type { Given, Role, Tools } from './tools';

export type OptionValue = string | number | boolean;
export type Options = Readonly<Record<string, OptionValue>>;

/** The default's type is the option's, unless `words` or `min` widen it: `events` is "all" or a number. */
export interface OptionSpec<T extends OptionValue = OptionValue> {
  default: T;
  about: string;
  /** The valid words. Without it, an option whose default is text takes any text. */
  words?: readonly string[];
  /** Bounds of a number, inclusive. Numbers are whole unless `fractional`. */
  min?: number;
  max?: number;
  fractional?: boolean;
  /** Defaults that the paper uses on particular benchmarks. */
  on?: Partial<Record<Benchmark, T>>;
}

/** What one setting of a method needs, so that a run is checked before it spends. */
export interface Needs {
  /** The models that it calls, besides the captioner that `captions` implies. */
  roles: Role[];
  /** It captions without the question: from ready-made captions where given, else by the `captioner` from videos. */
  captions?: boolean;
  /** It looks at frames itself, or has them captioned with the question. */
  videos?: boolean;
  /** The roles that it calls `weigh` on. */
  weighs?: Role[];
  /** How many letters a role weighs: a number, or one for each choice. Default: one more than the choices. */
  letters?: Partial<Record<Role, number | 'choices'>>;
  /** It calls `similarity`, so the bundled embedder has to be the sentence encoder. */
  comparesTexts?: boolean;
  /** The settings, such as `pack=30`, with which it leaves its paper's protocol. Every result names them. */
  departures?: string[];
  /** How many solved questions it wants in `tools.examples`. They are left out of the score. */
  examples?: number;
}

export interface Answer {
  /** A 0-based index into the question's choices. */
  choice: number;
  /** How many captions the final prompt held: the papers' "Avg. Capt.". */
  captions?: number;
  /** The parts of the video that the answer rests on, for grounding scores. */
  moments?: Span[];
  /** Named counts that the run's result adds up over its questions, such as `{ "clips left unscored": 2 }`. */
  notes?: Record<string, number>;
  evidence?: Evidence;
}

/** The names of the options that the user set, and of the prompts that the user replaced. */
export interface Stated {
  options: readonly string[];
  prompts: readonly string[];
}

export interface Method<O extends Options = Options, PromptName extends string = string> {
  name: string;
  about?: string;
  options?: { [Name in keyof O]: OptionSpec<O[Name]> };
  /** Templates that users can replace from files. */
  prompts?: Record<PromptName, string>;
  /** Replaces values that depend on the run, such as "auto". Throws `InputError` for a setting it refuses. */
  settle?(options: O, given: Given, stated: Stated): O;
  needs(options: O, given: Given): Needs;
  /** Runs as workflow code: deterministic, with no I/O but `tools`. */
  answer(question: Question, tools: Tools<PromptName>, options: O): Promise<Answer>;
}

/** Gives a method's options and prompts their types. */
export function defineMethod<O extends Options, PromptName extends string = never>(
  method: Method<O, PromptName>,
): Method<O, PromptName> {
  return method;
}

/** Combines the needs of a method's parts into those of the whole method. */
export function joinNeeds(...parts: Needs[]): Needs {
  return {
    roles: [...new Set(parts.flatMap(({ roles }) => roles))],
    captions: parts.some(({ captions }) => captions),
    videos: parts.some(({ videos }) => videos),
    weighs: parts.flatMap(({ weighs = [] }) => weighs),
    letters: Object.assign({}, ...parts.map(({ letters }) => letters)),
    comparesTexts: parts.some(({ comparesTexts }) => comparesTexts),
    departures: [...new Set(parts.flatMap(({ departures = [] }) => departures))],
  };
}
