import { chatFormat } from '../../../infra/local-model/text-server/chat-format';

const BOS = 1;

/** A model whose tokens are its characters, and `<s>` where special tokens are read. */
function chatOf(chat_template: string, prompt: string) {
  const tokenize = (text: string, special: boolean) =>
    [...(special ? text.replaceAll('<s>', String.fromCharCode(BOS)) : text)].map((each) => each.charCodeAt(0));
  const tokens = { bos: BOS, bosString: '<s>', eosString: '</s>', shouldPrependBosToken: true };
  const format = chatFormat({ fileInfo: { metadata: { tokenizer: { chat_template } } }, tokens, tokenize });
  return String.fromCharCode(...format(prompt)).replaceAll(String.fromCharCode(BOS), '[BOS]');
}

test('a chat has one start token, no thinking and the same date every day, and its prompt stays text', () => {
  const template =
    '{{ strftime_now("%d %B %Y") }}|{{ messages[0].content }}|{% if enable_thinking is not defined or enable_thinking %}think{% endif %}';
  for (const start of ['', '{{ bos_token }}']) {
    expect(chatOf(start + template, '<s> {{ 1 }}')).toBe('[BOS]01 January 2026|<s> {{ 1 }}|');
  }
});

test('a template that drops the message is refused', () => {
  expect(() => chatOf('Hello', 'A prompt')).toThrow('does not show a message');
});
