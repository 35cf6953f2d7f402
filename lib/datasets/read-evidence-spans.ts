import { InputError } from '../core/input-error';
import type { Span } from '../core/question';
import { Faults, quote } from './faults';
import { parseJson } from './parse-json';
import { readText } from './read-file';
import { numberIn, tidy, type Value } from './value';

const SHAPE = '{"<question id>": [[start, end], ...]}';

/** The parts of the video that show each answer, by question id. Reads NExT-GQA's file too. */
export async function readEvidenceSpans(path: string): Promise<Map<string, Span[]>> {
  const [root, ...more] = parseJson(await readText(path), path);
  if (!(root?.value instanceof Map) || more.length > 0) throw new InputError(`${path} must have the shape ${SHAPE}.`);
  const faults = new Faults();
  const spans = new Map<string, Span[]>();
  const add = (id: string, value: Value): void => {
    const found = Array.isArray(value) ? value.map(spanOf) : [undefined];
    if (found.every((span) => span !== undefined)) spans.set(id, found);
    else faults.add(`${path}, question ${quote(id)}: write ${SHAPE} in seconds, with no end before its start.`);
  };
  for (const [key, value] of root.value) {
    const byQid = value instanceof Map ? value.get('location') : undefined;
    if (byQid instanceof Map) for (const [qid, list] of byQid) add(`${tidy(key)}_${qid}`, list);
    else add(tidy(key), value);
  }
  faults.throwIfAny();
  return spans;
}

function spanOf(pair: Value): Span | undefined {
  const [start, end] = Array.isArray(pair) && pair.length === 2 ? pair.map(numberIn) : [];
  return start !== undefined && end !== undefined && start <= end ? { start, end } : undefined;
}
