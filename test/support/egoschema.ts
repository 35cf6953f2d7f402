import { resolve } from 'node:path';

/** The flags for the 500 labelled EgoSchema questions and their LaViLa captions, in a folder of benchmark files. */
export function egoSchemaFlags(folder: string): string[] {
  return [
    ...['--questions', resolve(folder, 'egoschema/questions.json')],
    ...['--answers', resolve(folder, 'egoschema/subset_answers.json'), '--labelled'],
    ...['--captions', resolve(folder, 'captions/egoschema_lavila_subset.json')],
  ];
}
