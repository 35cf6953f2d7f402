import { availableParallelism } from 'node:os';
import { chatFormat } from './chat-format';
import { Lockstep } from './lockstep';
import { loadNodeLlama } from './node-llama';
import { type Slot, Slots } from './slots';

export interface ModelSettings {
  /** The folder that node-llama-cpp is installed in. */
  runtime: string;
  file: string;
  slots: number;
  contextTokens: number;
}

export interface TextRequest {
  prompt: string;
  maxTokens: number;
  grammar?: string;
  /** If set, the reply is one token, and comes with the log-probabilities of this many of the likeliest tokens. */
  topLogprobs?: number;
  signal: AbortSignal;
}

export interface TextReply {
  text: string;
  finish: 'stop' | 'length';
  top?: { token: string; logprob: number }[];
  /** Tokens. `cached` is a part of `input`. */
  input: number;
  cached: number;
  output: number;
}

type Written = Omit<TextReply, 'input' | 'cached'>;

export class PromptTooLong extends Error {}

/** Loads a GGUF model, and gives the function that answers a prompt with it, always by the likeliest tokens. */
export async function openTextModel(settings: ModelSettings): Promise<(request: TextRequest) => Promise<TextReply>> {
  const library = await loadNodeLlama(settings.runtime);
  const llama = await library.getLlama({ build: 'never' });
  console.log(`GPU: ${llama.gpu || 'none'}. ${llama.systemInfo}`);
  // The GPU gets only as many layers as leave room for every slot's context.
  const gpuLayers = { fitContext: { contextSize: settings.slots * settings.contextTokens } };
  const model = await llama.loadModel({ modelPath: settings.file, gpuLayers });
  const contextTokens = Math.min(settings.contextTokens, model.trainContextSize);
  const tokensOf = chatFormat(model);
  const context = await model.createContext({
    sequences: settings.slots,
    contextSize: contextTokens,
    // A model with sliding-window attention would otherwise drop the start of a prefix that the next prompt shares.
    swaFullCache: true,
    // The default reorders the slots, which undoes the lockstep.
    batching: { itemPrioritizationStrategy: 'firstInFirstOut' },
    // The library's default is at least four threads, and threads that outnumber the cores spin while they wait
    // for each other.
    threads: Math.min(llama.cpuMathCores, availableParallelism()),
  });
  const slots = new Slots(Array.from({ length: settings.slots }, () => context.getSequence()));
  const lockstep = new Lockstep();

  async function firstToken({ sequence, unread }: Slot, count: number): Promise<Written> {
    const generateNext = { logits: { filter: { tokens: [], includeTop: count } }, totalLogitWeight: true } as const;
    const outputs = await sequence.controlledEvaluate([
      ...unread.slice(0, -1),
      [unread.at(-1) as number, { generateNext }],
    ]);
    const { logits, totalLogitWeight } = (outputs.at(-1) as NonNullable<(typeof outputs)[number]>).next;
    const logOfTotal = Math.max(...logits.values()) + Math.log(totalLogitWeight);
    const top = [...logits]
      .map(([token, logit]) => ({ token: model.detokenize([token], true), logprob: logit - logOfTotal }))
      .sort((a, b) => b.logprob - a.logprob);
    return { text: top[0]?.token ?? '', finish: 'length', top, output: 1 };
  }

  async function write(slot: Slot, { grammar, signal }: TextRequest, maxTokens: number): Promise<Written> {
    const grammarEvaluationState = grammar
      ? new library.LlamaGrammarEvaluationState({ model, grammar: await llama.createGrammar({ grammar }) })
      : undefined;
    const tokens: number[] = [];
    try {
      for await (const token of slot.sequence.evaluate(slot.unread, { temperature: 0, grammarEvaluationState })) {
        slot.promptRead();
        signal.throwIfAborted();
        if (tokens.push(token) === maxTokens) break;
        await lockstep.next(slot.index);
      }
    } finally {
      lockstep.leave(slot.index);
    }
    const finish = tokens.length === maxTokens ? 'length' : 'stop';
    // With its special tokens, so that a reader can tell a model's thoughts from its answer.
    return { text: model.detokenize(tokens, true), finish, output: tokens.length };
  }

  return async (request) => {
    const prompt = tokensOf(request.prompt);
    // The library drops the start of a prompt once its sequence is full, so two tokens of the context are kept free.
    const room = contextTokens - prompt.length - 2;
    if (room < 1) {
      throw new PromptTooLong(`The prompt has ${prompt.length} tokens, and the context size is ${contextTokens}.`);
    }
    return slots.use(prompt, async (slot) => {
      request.signal.throwIfAborted();
      const written = await (request.topLogprobs
        ? firstToken(slot, request.topLogprobs)
        : write(slot, request, Math.min(request.maxTokens, room)));
      return { ...written, input: prompt.length, cached: prompt.length - slot.unread.length };
    });
  };
}
