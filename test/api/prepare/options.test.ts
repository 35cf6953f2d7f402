import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promptsOf } from '../../../api/prepare/prompt-files';
import { sweep } from '../../../api/prepare/sweep';
import { readConfig } from '../../../api/settings/config-file';
import { BUILT_IN_METHODS } from '../../../methods/built-in';

const videoevent = BUILT_IN_METHODS.videoevent!;
const folder = mkdtempSync(join(tmpdir(), 'vidqa-options-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, text: string | Buffer): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test("a sweep is the cross product over the benchmark's defaults, named by what varies", () => {
  const settings = sweep(
    videoevent,
    { events: ['ALL', ' 2', '2'], 'videoevent.stride': [1, 3], stride: 9, edges: 'full' },
    'nextqa',
  );
  expect(settings.map(({ name }) => name)).toEqual(
    ['all,stride=1', 'all,stride=3', '2,stride=1', '2,stride=3'].map((end) => `videoevent,events=${end}`),
  );
  expect(settings[3]!.options).toMatchObject({ events: 2, stride: 3, edges: 'full', window: 5 });
});

test.each([
  [{ window: '0' }],
  [{ window: '2.5' }],
  [{ window: '' }],
  [{ pack: '101' }],
  [{ events: 'some' }],
  [{ edges: '1' }],
])('%j is refused', (given) => {
  expect(() => sweep(videoevent, given, 'custom')).toThrow(/it takes/);
});

test('a sweep past the limit is refused', () => {
  const many = Array.from({ length: 17 }, (_, index) => index + 1);
  expect(() => sweep(videoevent, { window: many, stride: many }, 'custom')).toThrow(/over 256 settings/);
});

test('a prompt file is the same from Windows, and an unknown placeholder is named with its line', async () => {
  const windows = file('windows.txt', Buffer.from('\ufeff{question}\r\n{caption} {"json": 1}\r\n', 'utf16le'));
  expect((await promptsOf(videoevent, { relevance: windows })).relevance).toBe('{question}\n{caption} {"json": 1}');
  await expect(promptsOf(videoevent, { relevance: file('typo.txt', 'Hello\n{captoin}') })).rejects.toThrow(
    /typo\.txt, line 2: .*\{captoin\}.*\{caption\}/,
  );
});

test.each([
  ['models:\n\tmini: {}', /line 2: this is not valid YAML/],
  ['models:\n  mini:\n    rpm: lots', /line 3: models\.mini\.rpm: .*number/],
  ['models:\n  mini:\n    prices: { input: 1, ouput: 2 }', /line 3: unknown key "ouput"\. Did you mean "output"/],
  ['Store: here', /line 1: unknown key "Store"\. Did you mean "store"/],
  ['- a list', /line 1: the file: /],
  [`a: ${'['.repeat(5000)}`, /not valid YAML/],
])('a settings file with a fault names its place: %#', async (text, message) => {
  await expect(readConfig(file('vidqa.yaml', text))).rejects.toThrow(message);
});

test('an empty settings file, and a bare Temporal address, are fine', async () => {
  expect(await readConfig(file('empty.yaml', '# nothing yet\n'))).toEqual({});
  expect(await readConfig(file('short.yaml', 'temporal: host:7233'))).toEqual({ temporal: { address: 'host:7233' } });
});
