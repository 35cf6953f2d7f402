import { leadingChoice, onlyOne, wordsOf } from './leading-choice';
import { plainText } from './plain-text';

const VERB =
  '(?: (?:is|(?:would|will|should|must|seems to|appears to|has to) be)\\b(?: (?:most )?(?:likely|probably|clearly|therefore))?)';
/** Words that announce a choice: "answer:", "the best option is", "I would pick". */
const CUE = new RegExp(
  `(?<![a-z])(final[ _]?)?(?:answer|option|choice|prediction|letter)(?: here| to (?:the|this) question)?(?:${VERB}|["']? ?[:=]|(?=\\n))` +
    "|\\bI(?:'d|'ll| would| will)? (?:choose|pick|select|go with|say)\\b",
  'gi',
);
const NEGATION =
  /\b(?:not|no|never|cannot|neither|whether|if|wrong|incorrect|another|other|worst|least|unlikely|except|out)\b|n['’]t\b/i;
const CALLED_CORRECT =
  /\b(?:[Oo]ption|[Cc]hoice) \(?([A-Y])\)? is (?:the )?(?:correct|best|right|most (?:likely|plausible|accurate))\b/g;
const MENTION = /\b(?:[Oo]ption|[Cc]hoice) \(?([A-Y])\b\)?|(?<!(?:wearer|person|character|individual) )\(([A-Y])\)/g;

/**
 * The 0-based index of the one choice that a reply names, by letter or by text; null where it names none or several.
 * A bare number is not read as a position, since models count from 0 as often as from 1.
 */
export function parseChoice(text: string, choices: readonly string[]): number | null {
  const reply = plainText(text);
  const words = choices.map(wordsOf);
  const leading = leadingChoice(reply, words);
  const named = announced(reply, words, leading);
  if (named.length > 0) return onlyOne(named);
  return lastLine(reply, words) ?? closingMention(reply, choices.length) ?? closingText(reply, words);
}

/** Every choice that the reply commits to. A "final answer" overrules what came before it. */
function announced(reply: string, choices: readonly string[], leading: number | null): number[] {
  let named = leading === null ? [] : [leading];
  for (const match of reply.matchAll(CALLED_CORRECT)) {
    const index = indexOf(match[1]);
    if (index < choices.length && !isNegated(reply, match.index)) named.push(index);
  }
  const cues = [...reply.matchAll(CUE)];
  for (const [at, cue] of cues.entries()) {
    const index = leadingChoice(reply.slice(cue.index + cue[0].length, cues[at + 1]?.index), choices);
    if (index === null || isNegated(reply, cue.index)) continue;
    if (cue[1]) named = [];
    named.push(index);
  }
  return named;
}

/** Whether the clause that leads up to a place negates it: "I don't think the answer is A". */
function isNegated(reply: string, place: number): boolean {
  const clauses = reply.slice(Math.max(0, place - 40), place).split(/[.,;:\n]|\b(?:so|but)\b/);
  return NEGATION.test(clauses.at(-1) ?? '');
}

/** Reasoning, then the choice on a line of its own that is not an entry of a list. */
function lastLine(reply: string, choices: readonly string[]): number | null {
  const cut = reply.lastIndexOf('\n');
  if (cut < 0 || /^[ \t#-]{0,8}(?:\d\. )?(?:Option )?\(?[A-Y](?:[.:)]|$)/m.test(reply.slice(0, cut))) return null;
  const line = reply.slice(cut + 1);
  const index = /^[\s-]/.test(line) ? null : leadingChoice(line, choices);
  // "A. ..." may be the first entry of a review of every choice that was cut short.
  return index === 0 && wordsOf(line).length > 1 && wordsOf(line) !== choices[0] ? null : index;
}

/** "... which points to (D)." with no other letter in the reply. */
function closingMention(reply: string, count: number): number | null {
  const mentions = [...reply.matchAll(MENTION)];
  const last = mentions.at(-1);
  if (!last || !/^[.!]$/.test(reply.slice(last.index + last[0].length)) || isNegated(reply, last.index)) return null;
  if (/\b(?:or|and) $/.test(reply.slice(Math.max(0, last.index - 5), last.index))) return null;
  const index = onlyOne(mentions.map((mention) => indexOf(mention[1] ?? mention[2])));
  return index !== null && index < count ? index : null;
}

/** One sentence that ends in a choice of several words: "He wants to pick up the toy." */
function closingText(reply: string, choices: readonly string[]): number | null {
  if (/[.!?:]\s|[\n?]/.test(reply)) return null;
  const sentence = ` ${wordsOf(reply)}`;
  const endings = choices.filter((choice) => choice.includes(' ') && sentence.endsWith(` ${choice}`));
  const [longest] = endings.sort((a, b) => b.length - a.length);
  if (longest === undefined || choices.indexOf(longest) !== choices.lastIndexOf(longest)) return null;
  const before = sentence.slice(0, -longest.length);
  const hedged = NEGATION.test(before.replaceAll('n t ', ' not ')) || before.includes(' or ');
  return hedged || choices.some((choice) => before.includes(` ${choice} `)) ? null : choices.indexOf(longest);
}

function indexOf(letter = ''): number {
  return letter.charCodeAt(0) - 65;
}
