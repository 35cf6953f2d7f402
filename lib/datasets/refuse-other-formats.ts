import { InputError } from '../core/input-error';

const SAVE_AS_CSV = 'Save the sheet as "CSV UTF-8".';

/** What users pass by mistake, known by how the file starts when read as Latin-1. */
const OTHER_FORMATS: [start: RegExp, problem: string][] = [
  [/^PK.*(\[Content_Types\]\.xml|xl\/|_rels\/|docProps\/|opendocument)/s, `is a spreadsheet workbook. ${SAVE_AS_CSV}`],
  [/^\xd0\xcf.\xe0/s, `is an Excel workbook. ${SAVE_AS_CSV}`],
  [/^(PK[^ -~]{2}|[^ -\xff]\x8b)/, 'is a compressed archive. Unpack it and name the file inside.'],
  [/^version https:\/\/git-lfs/, 'is a Git LFS pointer, not the data. Run "git lfs pull".'],
  [/^\s*<(!doctype html|html)/i, 'is a web page, not the data. Download the raw file.'],
  [/^([^\0]\0[^\0]\0|\0[^\0]\0[^\0])/, 'is binary, or UTF-16 without a byte-order mark. Save it as UTF-8.'],
];

export function refuseOtherFormats(bytes: Buffer, file: string): void {
  const start = bytes.toString('latin1', 0, 200);
  const [, problem] = OTHER_FORMATS.find(([pattern]) => pattern.test(start)) ?? [];
  if (problem) throw new InputError(`${file} ${problem}`);
}
