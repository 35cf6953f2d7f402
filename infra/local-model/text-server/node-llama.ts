import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

// node-llama-cpp is installed on first use, so the parts of it that vidqa calls are declared here.

export interface NodeLlama {
  getLlama(options: { build: 'never' }): Promise<Llama>;
  LlamaGrammarEvaluationState: new (options: { model: Model; grammar: unknown }) => object;
}

export interface Llama {
  gpu: string | false;
  systemInfo: string;
  cpuMathCores: number;
  loadModel(options: { modelPath: string; gpuLayers: { fitContext: { contextSize: number } } }): Promise<Model>;
  createGrammar(options: { grammar: string }): Promise<unknown>;
}

export interface Model {
  trainContextSize: number;
  fileInfo: { metadata: { tokenizer: { chat_template?: string } } };
  tokens: { bos: number | null; bosString: string | null; eosString: string | null; shouldPrependBosToken: boolean };
  tokenize(text: string, specialTokens: boolean, options?: 'trimLeadingSpace'): number[];
  detokenize(tokens: readonly number[], specialTokens?: boolean): string;
  createContext(options: {
    sequences: number;
    contextSize: number;
    swaFullCache: true;
    batching: { itemPrioritizationStrategy: 'firstInFirstOut' };
    threads: number;
  }): Promise<{
    getSequence(): Sequence;
  }>;
}

interface NextToken {
  logits: { filter: { tokens: readonly number[]; includeTop: number } };
  totalLogitWeight: true;
}

/** One prompt's place in the engine, which keeps its work on the tokens that it has read. */
export interface Sequence {
  readonly contextTokens: number[];
  /** True for a recurrent model, which cannot go back to a part of what it has read. */
  readonly needsCheckpoints: boolean;
  /** Forgets all that follows the prefix which it shares with `tokens`. */
  adaptStateToTokens(tokens: number[], allowShift: false): Promise<void>;
  evaluate(tokens: number[], options: { temperature: 0; grammarEvaluationState?: object }): AsyncGenerator<number>;
  /** `totalLogitWeight` is the sum of exp(logit - the highest logit) over the vocabulary. */
  controlledEvaluate(
    tokens: (number | [number, { generateNext: NextToken }])[],
  ): Promise<({ next: { logits: Map<number, number>; totalLogitWeight: number } } | undefined)[]>;
  saveStateToFile(file: string): Promise<unknown>;
  loadStateFromFile(file: string, risk: { acceptRisk: true }): Promise<void>;
}

export function loadNodeLlama(runtime: string): Promise<NodeLlama> {
  return import(pathToFileURL(createRequire(join(runtime, 'package.json')).resolve('node-llama-cpp')).href);
}
