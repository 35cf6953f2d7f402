import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { captionAt } from '../../../lib/core/caption-track';
import { readCaptions } from '../../../lib/datasets/read-captions';
import { fileWith, folderWith, refusal } from './scratch-files';

const read = (content: unknown, rate?: number) => readCaptions(fileWith('c.json', content), { videos: ['v'], rate });
const even = { texts: ['a', 'b'], timing: { rate: 1 } };
const timed = { texts: ['a', 'b'], timing: { starts: [0, 2.5], end: 5 } };

test.each([
  [{ v: [' a ', 'b\n'], other: [{}] }, even],
  ['{"v": {"1": "b", "0": "a"}}', even],
  [{ 'v.mp4': { duration: 2, captions: [{ caption: 'a' }, { caption: 'b' }] } }, even],
  [[{ video: 'v', captions: ['a', 'b'] }], even],
  ['{"v": [{"start": 2.5, "end": 5, "text": "b"}, {"start": 0, "end": 1, "text": "a"}]}', timed],
  ['{"v": [[0, 2, "a"], [2.5, 5, "b"]]}', timed],
  ['{"video": "v", "time": 0, "caption": "a"}\n{"video": "v", "time": "2,5", "caption": "b"}', timed],
])('%j', async (content, track) => {
  expect(await read(content)).toEqual({ tracks: new Map([['v', track]]), warnings: [] });
});

test.each([
  [{ v: 'All of it.' }, { texts: ['All of it.'], timing: { rate: 2 } }, /one text and no times/],
  [{ v: { 0: 'a', 5: 'b' } }, timed, /Key k is read as/],
  [{ v: ['a', null, 'b'] }, { texts: ['a', '', 'b'], timing: { rate: 2 } }, /empty captions/],
  [{ v: ['a'], V: ['b'] }, { texts: ['a'], timing: { rate: 2 } }, /different videos: "v", "V"/],
  [{ v: [] }, undefined, /count as missing/],
  [{ w: ['a'] }, undefined, /none of the videos.*"w"/],
])('%j gives a warning', async (content, track, warning) => {
  const { tracks, warnings } = await read(content, 2);
  expect([tracks.get('v'), warnings]).toEqual([track, [expect.stringMatching(warning)]]);
});

test.each([
  [{ v: 3 }, /numbers, not captions/],
  [['a', 'b'], /names no video/],
  [{ v: { first: 'a' } }, /"first" is not a number/],
  [{ v: [{ begin: 4, text: 'a' }] }, /caption 1: no start time/],
  [{ v: ['a', { start: 1, text: 'b' }] }, /caption 1: no start time/],
  [{ v: [{ start: '0:04', text: 'a' }] }, /"0:04" is not a time/],
  [{ v: [{ start: 4, end: 3, text: 'a' }] }, /ends before it starts/],
  ['{"v": ["a"]}\n{"v": ["b"]}', /has captions twice/],
  [{ v: Array(20_001).fill('a') }, /20,000 captions/],
  [{ v: ['é'.repeat(500_001)] }, /1,000,000 bytes/],
])('is refused (%#)', async (content, message) => {
  expect(await refusal(read(content))).toMatch(message);
});

test('a rate must be above 0', async () => {
  expect(await refusal(read({ v: ['a'] }, 0))).toMatch(/--caption-rate/);
});

describe('a file per video', () => {
  const files = {
    'caps/1_cap.json': '{"0": "a", "1": "b"}',
    'caps/deep/2.TXT': '\ufeffa\r\nb\r\n',
    'caps/3.json': '{"3": ["a", "b"]}',
    'caps/unwanted.json': 'broken',
    '__MACOSX/caps/._3.json': 'broken',
  };
  const zip = () => zipSync(Object.fromEntries(Object.entries(files).map(([k, v]) => [k, strToU8(v)])), { level: 0 });

  test.each([
    ['folder', () => folderWith(files)],
    ['zip', () => fileWith('c.zip', zip())],
  ])('in a %s', async (_kind, write) => {
    const { tracks } = await readCaptions(write(), { videos: ['1', '2', '3', '4'] });
    expect(Object.fromEntries(tracks)).toEqual({ 1: even, 2: even, 3: even });
  });

  test('a damaged zip is refused', async () => {
    const bytes = Buffer.from(zip());
    expect(await refusal(readCaptions(fileWith('c.zip', bytes.subarray(0, 90)), { videos: ['1'] }))).toMatch(
      /unpacked/,
    );
    bytes.write('"c"', bytes.indexOf('"a"'));
    expect(await refusal(readCaptions(fileWith('c.zip', bytes), { videos: ['1'] }))).toMatch(/checksum/);
  });
});

test('numbered captions are in force at their time, in whatever order they are written', () =>
  fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(30), { minLength: 1 }), fc.constantFrom(0.5, 1, 3), async (keys, rate) => {
      const { tracks } = await read(`{"v": {${keys.map((key) => `"${key}": "at ${key}"`)}}}`, rate);
      for (const key of keys) expect(captionAt(tracks.get('v')!, key / rate)).toBe(`at ${key}`);
    }),
    { seed: 7, numRuns: 60 },
  ));
