import { letterOf } from '../question';
import type { Field, ReplyFormat } from '../reply-format';

const DEFAULT_MAX_WORDS = 25;
/** No colon, bracket or markup, so that a text can never pass for a label or another field's value. */
const WORD = "[A-Za-z0-9] [A-Za-z0-9,.'-]{0,19}";

/** A llama.cpp (GBNF) grammar that forces every field of the format, in order, in a reply of bounded length. */
export function replyGrammar(format: ReplyFormat, choiceCount: number): string {
  const rules = new Map<string, string>();
  const ruleFor = (body: string): string => {
    const name = rules.get(body) ?? `value${rules.size}`;
    rules.set(body, name);
    return name;
  };
  const valueFor = (field: Field): string => {
    switch (field.kind) {
      case 'choice':
        return `[A-${letterOf(choiceCount - 1)}]`;
      case 'text':
        return repeated(ruleFor(WORD), ' ', 1, field.maxWords ?? DEFAULT_MAX_WORDS);
      case 'integer':
        return ruleFor(integersWithin(field.min, field.max));
      case 'integers':
        return `"[" ${repeated(ruleFor(integersWithin(field.min, field.max)), ', ', field.count, field.count)} "]"`;
    }
  };
  const lines = Object.entries(format).map(([label, field]) => `${JSON.stringify(`${label}: `)} ${valueFor(field)}`);
  const definitions = [...rules].map(([body, name]) => `${name} ::= ${body}\n`);
  return `root ::= " "? ${lines.join(' "\\n" ')}\n${definitions.join('')}`;
}

function repeated(rule: string, separator: string, least: number, most: number): string {
  return most > 1 ? `${rule} ("${separator}" ${rule}){${least - 1},${most - 1}}` : rule;
}

function integersWithin(min: number, max: number): string {
  return [...decades('-', Math.max(1, -max), -min), ...decades('', Math.max(0, min), max)].join(' | ');
}

/** Covers a range with the fewest blocks of 1, 10, 100... numbers: 20 to 29 is `"2" [0-9]`. */
function decades(sign: string, low: number, high: number): string[] {
  const blocks: string[] = [];
  for (let from = low, size = 1; from <= high; from += size) {
    size = 1;
    while (from > 0 && from % (size * 10) === 0 && from + size * 10 - 1 <= high) size *= 10;
    blocks.push(`"${sign}${from / size}"${' [0-9]'.repeat(String(size).length - 1)}`);
  }
  return blocks;
}
