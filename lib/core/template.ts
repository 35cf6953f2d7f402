import { letterOf, type Question } from './question';

export type TemplateValues = Readonly<Record<string, string>>;

const PLACEHOLDER = /\{([A-Za-z]\w*)\}/g;

/** Fills `{name}` in one pass, so that braces in a value stay text. Other braces, such as a JSON example's, stay too. */
export function render(template: string, ...sources: (TemplateValues | undefined)[]): string {
  return template.replace(PLACEHOLDER, (whole, name: string) => {
    for (const source of sources) if (source && Object.hasOwn(source, name)) return source[name] ?? whole;
    return whole;
  });
}

export function placeholdersOf(template: string): string[] {
  return [...new Set(Array.from(template.matchAll(PLACEHOLDER), ([whole]) => whole.slice(1, -1)))];
}

/** The placeholders that every prompt may use: `{question}`, `{options}`, `{option0}`..., `{letters}` and `{n}`. */
export function questionValues({ question, choices }: Pick<Question, 'question' | 'choices'>): TemplateValues {
  return {
    question,
    options: choices.map((choice, index) => `${letterOf(index)}: ${choice}`).join('\n'),
    letters: choices.map((_, index) => letterOf(index)).join(', '),
    n: String(choices.length),
    ...Object.fromEntries(choices.map((choice, index) => [`option${index}`, choice])),
  };
}

export function isQuestionPlaceholder(name: string): boolean {
  return /^(question|options|letters|n|option\d+)$/.test(name);
}

export function mentionsQuestion(template: string): boolean {
  return placeholdersOf(template).some(isQuestionPlaceholder);
}
