import { basename } from 'node:path';

const PART = /-(\d{5})-of-(\d{5})(?=\.gguf$)/i;
const QUANTIZATION = /(?<=^|[-_.])(?:UD-)?(?:[IT]?Q\d\w*|B?FP?(?:16|32)|MXFP4\w*|int\d)(?=[-.]|$)/gi;
/** What else repositories keep as GGUF: projectors, quantization statistics, and drafters for speculative decoding. */
const NO_MODEL = /mmproj|^imatrix|\.imatrix\.gguf$|^(mtp|draft)[-_.]/i;
/** A projector is small, so the more precise ones come first. */
const PROJECTOR_PRECISIONS = [/(?<!b)f16/i, /bf16/i, /f32/i, /./];

export const isGguf = (path: string): boolean => /\.gguf$/i.test(path);

export const isProjector = (path: string): boolean => isGguf(path) && /mmproj/i.test(basename(path));

/** The models among some files, each by its only or first part. */
export function modelsAmong(paths: readonly string[]): string[] {
  return paths.filter(
    (path) => isGguf(path) && !NO_MODEL.test(basename(path)) && Number(PART.exec(path)?.[1] ?? 1) === 1,
  );
}

/** All the files of a model, given any of them. */
export function partsOf(path: string): string[] {
  const count = PART.exec(path)?.[2];
  if (!count) return [path];
  const part = (index: number): string => `-${String(index + 1).padStart(5, '0')}-of-${count}`;
  return Array.from({ length: Number(count) }, (_, index) => path.replace(PART, part(index)));
}

/** A model's file name, without its folder, part number or ending: `gemma-3-4b-it-Q4_K_M`. */
export function modelName(path: string): string {
  return basename(path.replace(PART, '')).replace(/\.gguf$/i, '');
}

/**
 * The projector that belongs to a model, among the files beside it: one that is named after the model, or else one
 * that has a part of its name or none, provided that there is no other model which it could belong to.
 */
export function projectorOf(model: string, paths: readonly string[]): string | undefined {
  const words = wordsOf(model);
  const hasSameName = (path: string): boolean => wordsOf(path).join('') === words.join('');
  const projectors = paths.filter(isProjector).sort();
  const named = words.length > 0 ? projectors.filter(hasSameName) : [];
  const vague = projectors.filter((path) => wordsOf(path).every((word) => words.includes(word)));
  const fitting = named.length === 0 && modelsAmong(paths).every(hasSameName) ? vague : named;
  return PROJECTOR_PRECISIONS.map((precision) => fitting.find((path) => precision.test(basename(path)))).find(Boolean);
}

/** The words that a name shares with those of the same model's other quantizations and of its projector. */
function wordsOf(path: string): string[] {
  const words =
    modelName(path)
      .replace(QUANTIZATION, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  return words.filter((word) => !['mmproj', 'ggml', 'model'].includes(word));
}
