import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { InputError } from '../../../lib/core/input-error';
import { buildReport } from '../../../lib/report/build-report';
import { clipKey, putMedia } from '../../../lib/store/media';
import type { RunStore } from '../../../lib/store/runs/run-store';
import { eventEvidence, footage, scratch, store, video, writeExampleRun } from './example-run';

let run: RunStore;
beforeAll(async () => {
  run = await writeExampleRun();
});

const PARTIAL = 'Run example is partial: it waits for 1 of its 390 answers.';

test.each([
  [undefined, 20],
  [2, 2],
  [0, 0],
])('with clips set to %s, those of the first %i questions are cut', async (clips, count) => {
  const cutClips = jest.fn();
  const built = await buildReport([run], { output: scratch('new/folder/clips.html'), clips, cutClips });
  expect(built).toEqual({ file: scratch('new/folder/clips.html'), notices: [PARTIAL] });
  const questions = Array.from({ length: count }, (_, at) => [run, at, video, eventEvidence().events]);
  expect(cutClips.mock.calls).toEqual([...questions, ...questions]);
});

test('a video that is elsewhere gives one notice, and the stored clips are still shown', async () => {
  await putMedia(store, clipKey(footage, { start: 1, end: 3 }), Buffer.from('clip'));
  const cutClips = () => Promise.reject(new Error('v0.mp4 is not here.'));
  const { notices } = await buildReport([run], { output: scratch('elsewhere.html'), clips: 3, cutClips });
  expect(notices).toEqual([PARTIAL, 'The clips of 3 questions of run "example" could not be cut: v0.mp4 is not here.']);
  expect(readdirSync(scratch('elsewhere-files')).filter((name) => name.endsWith('.mp4'))).toHaveLength(1);
});

test("building again removes the old evidence, and keeps the user's files", async () => {
  const output = scratch('again.html');
  const scripts = () => readdirSync(scratch('again-files')).filter((name) => name.endsWith('.js'));
  await buildReport([run], { output });
  expect(scripts()).toHaveLength(9);
  writeFileSync(scratch('again-files/mine.js'), '');
  await buildReport([run], { output, onlyQuestion: 'q70' });
  expect(scripts()).toHaveLength(4);
  expect(scripts()).toContain('mine.js');
});

test('an unknown question and a folder as the output are refused before anything is cut or written', async () => {
  const cutClips = jest.fn();
  await expect(buildReport([run], { output: scratch('no.html'), onlyQuestion: 'x', cutClips })).rejects.toThrow(
    new InputError('There is no question "x" in example. "vidqa export" lists the ids.'),
  );
  await expect(buildReport([run], { output: scratch('store'), cutClips })).rejects.toThrow(/cannot be written.*-o/);
  expect([existsSync(scratch('no.html')), cutClips.mock.calls]).toEqual([false, []]);
});

test('damaged questions are refused with the remedy', async () => {
  const damaged = await writeExampleRun({ name: 'damaged' });
  await store.put('runs/damaged/questions/1.json.gz', Buffer.from('not gzip'));
  await expect(buildReport([damaged], { output: scratch('damaged.html') })).rejects.toThrow(/damaged.*vidqa run/);
});
