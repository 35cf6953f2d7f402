const LETTER = /^((?:option|choice|letter) )?([([]?)([a-z])(?![\p{L}\p{N}'’-])([)\]]?)/iu;
const ONLY_PUNCTUATION = /^[\s.,:;!"'”’}\]]*$/;
const ANOTHER_LETTER = /^\.?,? ?(?:,(?! [ACIOX] (?!or |and )[a-z])|[/&]|or |and ) ?(?:[Oo]ption )?\(?[A-Y](?![\w'’])/;
const CALLED_CORRECT =
  /^ (?:is|seems|would be) (?:the )?(?:correct|best|most \w+|right)(?: (?:answer|option|choice|one|fit)\b| because\b|[.,!]|$)/;
const REMARK = /^ (?:is|isn't|does|doesn't|can|cannot|can't|would|could|might|may|seems|says|suggests|states)\b|^\?/;
const SEPARATOR = /^[.:](?:\s|$)|^ [-–—] |^,? (?:because|since)\b|^, (?:as|which)\b/;
const MARKED_LINE = /^[\s-]*(?:Option )?\(?[A-Y][.:)]/;
/** Letters that also start sentences: "A man", "I think", and EgoSchema's people "C", "O" and "X". */
const WORDS = 'ACIOX';

/** The words of a text, for comparing it without case, punctuation or spacing. */
export function wordsOf(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

/** The choice that a text opens with, by letter or by its whole text. `choices` have been through `wordsOf`. */
export function leadingChoice(text: string, choices: readonly string[]): number | null {
  const [first = '', second = ''] = text.replace(/^[\s>#:-]+/, '').split('\n', 2);
  const line = (/^["'“]([^"“”]*)["'”]\s*(?:[,.}]|$)/.exec(first)?.[1] ?? first).trim();
  const [head = '', named, opened, letter = '', closed] = LETTER.exec(line) ?? [];
  const index = letter ? letter.toUpperCase().charCodeAt(0) - 65 : choices.length;
  const capital = letter < 'a';
  const rest = line.slice(head.length);
  const alone = index < choices.length && ONLY_PUNCTUATION.test(rest);
  // The prompt asked for a letter, so a lone capital is read as one, even where the choices' texts are letters too.
  if (alone && capital) return index;

  const spelled = spelledBy(line, choices);
  if (spelled.length > 0) return onlyOne(spelled);
  if (alone) return index;
  if (index >= choices.length || !(capital || closed)) return openingSentence(line, choices);

  const startsList = MARKED_LINE.test(second) || (index === 0 && /\s\(?B[.:)]\s/.test(text));
  if (startsList) return null;
  const following = spelledBy(rest, choices);
  if (following.includes(index)) return index;
  if (following.length > 0 || ANOTHER_LETTER.test(rest)) return null;
  if (CALLED_CORRECT.test(rest) || SEPARATOR.test(rest)) return index;
  const surelyLetter = named || opened || closed || !WORDS.includes(letter);
  return surelyLetter && !REMARK.test(rest) ? index : openingSentence(line, choices);
}

function openingSentence(line: string, choices: readonly string[]): number | null {
  const [sentence = ''] = line.split(/\. |,? because /, 1);
  return onlyOne(spelledBy(sentence, choices));
}

function spelledBy(text: string, choices: readonly string[]): number[] {
  const words = wordsOf(text);
  return words ? choices.flatMap((choice, index) => (choice === words ? [index] : [])) : [];
}

/** The value that all agree on, else null. */
export function onlyOne(indices: readonly number[]): number | null {
  return new Set(indices).size === 1 ? (indices[0] ?? null) : null;
}
