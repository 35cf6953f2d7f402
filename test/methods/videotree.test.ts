import { findsKey, runMethod } from './run-method';

const rate = (score) => (call) =>
  call.stage === 'key frames' ? `frame relevance: [${call.values.captions.split('\n').map(score)}]` : findsKey(call);

/** Three rooms of 16 s, each with four spots, each with four moments. The key is at one moment in the hall. */
function scene(time) {
  const second = Math.floor(time);
  const room = ['yard', 'hall', 'shed'][Math.floor(second / 16)];
  return `${`${room} `.repeat(9)}${`spot${Math.floor(second / 4)} `.repeat(3)}${second === 27 ? 'key' : `moment${second}`}`;
}
const rooms = { clusters: 3, maxClusters: 3 };

test.each([
  ['hall', 3, 1, 18],
  ['hall', 2, 0, 6],
  ['hall', 1, 0, 3],
  ['yard', 3, 0, 18],
])("with the %s scored %d, it goes that deep into that room's own cluster", async (room, score, choice, captions) => {
  const { answer } = await runMethod(
    'videotree',
    { seconds: 48, scene, reply: rate((line) => (line.includes(room) ? score : 1)) },
    rooms,
  );
  expect(answer).toMatchObject({ choice, captions });
  const times = answer.evidence!.captions!.map(({ start }) => start);
  expect(times).toEqual([...new Set(times)].sort((a, b) => a - b));
});

test.each([
  [48, 3, ['8']],
  [48, 1, ['8', '16', '32']],
  [11, 1, ['8', '11']],
  [5, 1, ['5']],
])('on %d frames that all score %d, it rates %j key frames and then answers', async (seconds, score, counts) => {
  const { inStage, calls } = await runMethod('videotree', { seconds, scene, reply: rate(() => score) });
  expect(inStage('key frames').map(({ values }) => values.count)).toEqual(counts);
  expect(calls.filter(({ role }) => role === 'reasoner')).toHaveLength(counts.length + 1);
});

test('a still video is one cluster, rated once', async () => {
  const { answer, inStage } = await runMethod('videotree', { seconds: 48, scene: () => 'wall' });
  expect([answer.captions, inStage('key frames').length]).toEqual([1, 1]);
});

test('a list of the wrong length fails the question', async () => {
  await expect(runMethod('videotree', { seconds: 48, scene, reply: () => '[3, 3]' })).rejects.toMatchObject({
    failure: { cause: 'unparsed' },
  });
});

test('solved examples come first, and their captions count', async () => {
  const examples = [
    { question: { id: 'e', video: 'e', question: 'Who?', choices: ['Al', 'Bo'] }, label: 1, captions: ['one', 'two'] },
  ];
  const { answer, prompt, needs } = await runMethod(
    'videotree',
    { seconds: 48, scene, examples },
    { ...rooms, examples: 1 },
  );
  expect([answer.captions, needs.examples]).toEqual([5, 1]);
  expect(prompt).toMatch(/one\ntwo\nQuestion: Who\?[\s\S]*B: Bo\nprediction: B[\s\S]*yard/);
});
