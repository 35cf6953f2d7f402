import { findsKey, runMethod } from './run-method';

const texts = [
  'opens door',
  'sits',
  'opens door slowly',
  'reads',
  'lifts hand',
  'sleeps',
  'eats',
  'lifts hand key',
  'waves',
];
const scripted = (rewrite) => ({
  seconds: texts.length,
  scene: (time) => texts[time]!,
  reply: (call) =>
    call.stage === 'merging'
      ? rewrite(call.values.groups)
      : call.stage === 'summary'
        ? call.values.captions
        : findsKey(call),
});

test('merges the best quarter into its nearest destinations, and loses nothing on the way to the answer', async () => {
  const { answer, inStage } = await runMethod(
    'langrepo',
    scripted((groups) => groups.replaceAll(' | ', ' and ')),
    { chunks: '1' },
  );
  expect(inStage('summary')[0]!.values.captions!.split('\n')).toEqual([
    'opens door and opens door slowly (x2)',
    'sits',
    'reads',
    'lifts hand and lifts hand key (x2)',
    'sleeps',
    'eats',
    'waves',
  ]);
  expect(answer).toMatchObject({ choice: 1, captions: 9, notes: undefined });
});

test('a group that the reply leaves out keeps its captions, and is counted', async () => {
  const { answer, inStage } = await runMethod(
    'langrepo',
    scripted(() => '1: enters'),
    { chunks: '1' },
  );
  expect(inStage('summary')[0]!.values.captions!.split('\n')).toEqual(['enters (x2)', 'sits', ...texts.slice(3)]);
  expect([answer.choice, Object.values(answer.notes!)]).toEqual([1, [1]]);
});

test.each([
  ['4', 4, 4],
  ['2+2', 4, 2],
  ['1', 1, 1],
])(
  'chunks=%s takes %d rewrites, %d summaries and one answer, and accounts for every caption',
  async (chunks, rewrites, summaries) => {
    const { inStage } = await runMethod('langrepo', { seconds: 181, scene: (time) => `step ${time % 9}` }, { chunks });
    expect(['merging', 'summary', 'answer'].map((stage) => inStage(stage).length)).toEqual([rewrites, summaries, 1]);
    const lines = inStage('summary').flatMap(({ values }) => values.captions!.split('\n'));
    expect(lines.length).toBeLessThan(140);
    expect(lines.reduce((sum, line) => sum + Number(/\(x(\d+)\)$/.exec(line)?.[1] ?? 1), 0)).toBe(181);
  },
);

test('refuses chunks that are not numbers', async () => {
  await expect(runMethod('langrepo', scripted(String), { chunks: '2+0' })).rejects.toThrow('as in 4 or 2+2');
});
