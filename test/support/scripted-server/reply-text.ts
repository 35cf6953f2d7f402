import { hashOf, seededRandom } from './hash';

const PEOPLE = ['A woman', 'A man', 'A child', 'An old man', 'A girl', 'A cook', 'A worker', 'A boy'];
const ACTIONS = ['holds', 'picks up', 'puts down', 'looks at', 'washes', 'carries', 'opens', 'turns'];
const THINGS = ['a cup', 'a red box', 'a book', 'a towel', 'a bottle', 'a bag', 'a bowl', 'a toy', 'a phone', 'a jar'];
const PLACES = ['in a kitchen', 'by a window', 'in a garden', 'at a table', 'on a street', 'near a door', 'on a sofa'];
const REASONS = [
  'The actions described fit this option better than the others.',
  'The objects that the person handles point to this option.',
  'Nothing in the scene contradicts this option, unlike the rest.',
];
const FIELD_LINE = /\n([a-z][a-z ]*): (.+)/g;
const NUMBERED_LINE = /^(\d+): (.*)$/gm;

/** What the parts of one reply share. */
interface Writer {
  prompt: string;
  model: string;
  /** The prompt from its last "Reply with" on. */
  request: string;
  letters: string[];
  random: () => number;
}

/** A reply in the format that one of the methods' prompts asks for. Any other prompt gets a caption. */
export function replyText(call: { prompt: string; model: string; seed: number }): string {
  const { prompt, model, seed } = call;
  const start = Math.max(prompt.lastIndexOf('Reply with'), prompt.lastIndexOf('reply with'));
  const request = start < 0 ? '' : prompt.slice(start);
  const writer = { prompt, model, request, letters: optionLetters(prompt), random: seededRandom(seed) };

  const fields = [...request.matchAll(FIELD_LINE)];
  if (fields.length > 0) {
    return fields.map(([, label, wanted]) => `${label}: ${fieldValue(label!, wanted!, writer)}`).join('\n');
  }
  const count = Number(/^Reply with (\d+) lines/.exec(request)?.[1]);
  if (count) return numberedReply(count, writer);
  if (request.includes('its number, a colon'))
    return numberedReply(Math.min(2, prompt.match(NUMBERED_LINE)?.length ?? 0), writer);
  if (request.includes('one letter')) return pick(writer.letters, writer);
  const sentences = /paragraph|summar/i.test(prompt) ? 4 : 1;
  return Array.from({ length: sentences }, () => sentence(writer)).join(' ');
}

/** The letters of the last list of options: solved examples come before the question. */
function optionLetters(prompt: string): string[] {
  const start = prompt.lastIndexOf('\nA: ');
  const letters: string[] = [];
  for (const [, letter] of start < 0 ? [] : prompt.slice(start).matchAll(/^([A-Z]): /gm)) {
    if (letter === String.fromCharCode(65 + letters.length)) letters.push(letter);
  }
  return letters;
}

function fieldValue(label: string, wanted: string, writer: Writer): string {
  if (label === 'option relevance') return optionScores(/\nCaption: (.*)/.exec(writer.request)?.[1], writer);
  if (/\bletter\b/.test(wanted)) return pick(writer.letters, writer);
  const length = /^(\d+) scores/.exec(wanted)?.[1];
  // A list's scale is given before the reply's lines: "1 for little, 2 for some, 3 for much".
  const numbers = length ? writer.prompt.match(/\d+ for \w+(?:, \d+ for \w+)+/g)?.at(-1) : wanted;
  const [min, max] = [0, -1].map((index) => Number(numbers?.match(/\d+/g)?.at(index))) as [number, number];
  if (!(min < max)) return label === 'explanation' ? pick(REASONS, writer) : sentence(writer);
  const number = () => min + Math.floor(writer.random() * (max - min + 1));
  return length ? `[${Array.from({ length: Number(length) }, number).join(', ')}]` : String(number());
}

function numberedReply(count: number, writer: Writer): string {
  const listed = new Map([...writer.prompt.matchAll(NUMBERED_LINE)].map(([, number, text]) => [Number(number), text]));
  const scores = writer.request.includes('square brackets');
  return Array.from({ length: count }, (_, index) => {
    return `${index + 1}: ${scores ? optionScores(listed.get(index + 1), writer) : sentence(writer)}`;
  }).join('\n');
}

/** A caption gets the same scores alone and in a pack. */
function optionScores(caption: string | undefined, writer: Writer): string {
  const question = /^Question: .*/m.exec(writer.prompt)?.[0];
  const random = caption ? seededRandom(hashOf(`${writer.model}\n${question}\n${caption}`)) : writer.random;
  return `[${writer.letters.map(() => 1 + Math.floor(random() * 10)).join(', ')}]`;
}

function sentence(writer: Writer): string {
  const [person, action, thing, place] = [PEOPLE, ACTIONS, THINGS, PLACES].map((words) => pick(words, writer));
  return `${person} ${action} ${thing} ${place}, next to ${pick(THINGS, writer)}.`;
}

function pick(words: string[], { random }: Writer): string {
  return words[Math.floor(random() * words.length)] ?? 'A';
}
