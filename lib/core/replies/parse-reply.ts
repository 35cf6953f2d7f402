import type { Field, FieldValue, ReplyFormat } from '../reply-format';
import { completePart, labelledValues } from './labelled-values';
import { parseChoice } from './parse-choice';
import { parseScores } from './parse-scores';
import { plainText } from './plain-text';

/**
 * The values of a reply, or null where a required one is missing, out of range or given twice in different ways, or
 * where there is no value at all. Set `cut` when the server stopped the reply at a length limit: an open list or JSON
 * string shows that by itself, but "confidence: 8" cut from "confidence: 85" does not.
 */
export function parseReply(
  text: string,
  format: ReplyFormat,
  choices: readonly string[],
  cut = false,
): Record<string, FieldValue> | null {
  const reply = plainText(text);
  const lastIsOpen = cut && !text.endsWith('\n');
  const labelled = labelledValues(reply, format, lastIsOpen);
  const fields = Object.entries(format);
  const values: Record<string, FieldValue> = {};
  for (const [label, field] of fields) {
    if (field.need === 'ignored') continue;
    let texts = labelled.get(label);
    if (!texts && isRequired(field) && mayBeBare(field, fields, labelled.size, reply)) {
      texts = [lastIsOpen ? completePart(reply) : reply];
    }
    const value = agreedValue(texts ?? [], field, choices);
    if (value !== null) values[label] = value;
    else if (isRequired(field)) return null;
  }
  return Object.keys(values).length > 0 ? values : null;
}

function isRequired({ need = 'required' }: Field): boolean {
  return need === 'required';
}

/** Whether a field may be read without its label. Beside other fields, only a choice or a list is distinct enough. */
function mayBeBare(field: Field, fields: [string, Field][], labelsFound: number, reply: string): boolean {
  // The "1." that starts a list of steps is no score.
  if (field.kind === 'integer' && /^1[.)] /m.test(reply)) return false;
  const others = fields.map(([, other]) => other).filter((other) => other !== field);
  if (others.some(isRequired)) return false;
  const standsOut = field.kind === 'choice' || (field.kind === 'integers' && field.count > 1);
  return labelsFound === 0 || (standsOut && others.every((other) => other.kind !== field.kind));
}

function agreedValue(texts: string[], field: Field, choices: readonly string[]): FieldValue | null {
  let agreed: FieldValue | null = null;
  for (const text of texts) {
    const value = readValue(text, field, choices);
    if (agreed === null) agreed = value;
    else if (value !== null && field.kind !== 'text' && String(value) !== String(agreed)) return null;
  }
  return agreed;
}

function readValue(text: string, field: Field, choices: readonly string[]): FieldValue | null {
  switch (field.kind) {
    case 'choice':
      return parseChoice(text, choices);
    case 'text':
      return /[\p{L}\p{N}]/u.test(text) ? text.trim() : null;
    case 'integer':
      return parseScores(text, { count: 1, min: field.min, max: field.max })?.[0] ?? null;
    case 'integers':
      return parseScores(text, field);
  }
}
