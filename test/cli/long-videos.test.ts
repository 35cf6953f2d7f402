import { useLab } from '../support/lab';

const lab = useLab();

/** Two hours of captions, with nearly as many bytes as a video's may have. */
function longVideo(name: string): string[] {
  const captions = Array.from(
    { length: 7200 },
    (_, second) => `Someone does thing ${second}${' and so on'.repeat(11)}.`,
  );
  const data = lab.data(1).with(-1, lab.write('long-captions.json', JSON.stringify({ v0: captions })));
  return [...data, ...lab.model('m'), '--model', 'embedder=e', '--name', name, '--json'];
}

test('langrepo answers from 7,200 captions, in passes whose detail is larger than a Temporal payload', async () => {
  const { code, json } = await lab.vidqa(['run', 'langrepo', ...longVideo('repo'), '--set', 'chunks=4+4']);
  expect([code, json.variants[0].failures]).toEqual([0, {}]);
  expect((await lab.vidqa(['show', 'repo', 'q0'])).stdout).toContain('merging');
}, 60_000);

test('videotree makes its most clusters of 7,200 captions', async () => {
  const { code, json } = await lab.vidqa(['run', 'videotree', ...longVideo('tree'), '--set', 'clusters=256']);
  expect([code, json.variants[0].failures]).toEqual([0, {}]);
}, 60_000);
