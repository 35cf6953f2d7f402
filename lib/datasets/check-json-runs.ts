import { InputError } from '../core/input-error';
import { LIMITS, overLimit } from './limits';

/** The scanner builds a text escape by escape and a gap space by space, and would fill the memory before it returns. */
export function checkJsonRuns(text: string, file: string): void {
  let [escapes, spaces] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    spaces = character === ' ' || character === '\t' ? spaces + 1 : 0;
    if (character === '"') escapes = 0;
    else if (character === '\\') {
      escapes++;
      at++;
    }
    if (escapes > LIMITS.jsonRun || spaces > LIMITS.jsonRun) {
      throw new InputError(overLimit(file, LIMITS.jsonRun, 'escapes in one text or spaces in a row', 'Shorten it.'));
    }
  }
}
