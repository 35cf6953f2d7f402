import { Template } from '@huggingface/jinja';
import type { Model } from './node-llama';

const PLACE_OF_PROMPT = '\u{e000}';
/** Some templates write today's date into every prompt, and a stored reply must not depend on the day. */
const TODAY = { call: /strftime_now\([^)]*\)/g, fixed: "'01 January 2026'" };

/** Gives the tokens of a chat whose one message is `prompt`, in the model's own format and with its thinking off. */
export function chatFormat(model: Pick<Model, 'fileInfo' | 'tokens' | 'tokenize'>): (prompt: string) => number[] {
  const template = model.fileInfo.metadata.tokenizer.chat_template;
  if (!template) throw new Error('The model has no chat template. Use its chat or "instruct" form.');
  const { bos, bosString, eosString, shouldPrependBosToken } = model.tokens;
  const chat = new Template(template.replace(TODAY.call, TODAY.fixed)).render({
    messages: [{ role: 'user', content: PLACE_OF_PROMPT }],
    add_generation_prompt: true,
    enable_thinking: false,
    bos_token: bosString ?? '',
    eos_token: eosString ?? '',
  });
  const [opening = '', closing, ...more] = chat.split(PLACE_OF_PROMPT);
  if (closing === undefined || more.length > 0)
    throw new Error("The model's chat template does not show a message once.");

  // A space before the prompt belongs to the token of its first word.
  const space = / *$/.exec(opening)?.[0] ?? '';
  const before = model.tokenize(opening.slice(0, opening.length - space.length), true);
  if (shouldPrependBosToken && bos !== null && before[0] !== bos) before.unshift(bos);
  const after = model.tokenize(closing, true, 'trimLeadingSpace');
  // The prompt is read without special tokens, so that a caption which spells one stays text.
  return (prompt) => [...before, ...model.tokenize(space + prompt, false, 'trimLeadingSpace'), ...after];
}
