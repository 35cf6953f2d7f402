import { InputError } from '../../lib/core/input-error';
import type { Method } from '../../lib/core/method';
import { isQuestionPlaceholder, placeholdersOf } from '../../lib/core/template';
import { readText } from '../../lib/datasets/read-file';
import { entriesFor } from './sweep';

const MOST_CHARACTERS = 50_000;

/** A method's prompts, with those that the user has replaced by files. */
export async function promptsOf(
  method: Method,
  files: Readonly<Record<string, string>>,
): Promise<Record<string, string>> {
  const prompts: Record<string, string> = { ...method.prompts };
  for (const [name, file] of entriesFor(method, method.prompts, files)) {
    // Line endings are normalised, so that a file saved on Windows gives the same requests and reuses their replies.
    const template = (await readText(file)).replace(/\r\n?/g, '\n').trimEnd();
    if (template === '' || template.length > MOST_CHARACTERS) {
      throw new InputError(`${file} has ${template.length} characters. A prompt has from 1 to ${MOST_CHARACTERS}.`);
    }
    const own = placeholdersOf(prompts[name] ?? '').filter((each) => !isQuestionPlaceholder(each));
    const unknown = placeholdersOf(template).find((each) => !isQuestionPlaceholder(each) && !own.includes(each));
    if (unknown) {
      const line = template.slice(0, template.indexOf(`{${unknown}}`)).split('\n').length;
      const valid = [...own, 'question', 'options', 'option0', 'letters', 'n'].map((each) => `{${each}}`).join(', ');
      throw new InputError(
        `${file}, line ${line}: ${method.name}'s prompt "${name}" has no {${unknown}}. It has ${valid}.`,
      );
    }
    prompts[name] = template;
  }
  return prompts;
}
