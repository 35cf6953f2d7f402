import { findsKey, runMethod } from './run-method';

/** Keys at 13 s and at 27 s: neither is among the first frames, at 0, 10, 20, 30 and 40 s. */
const scene = (time) => ([13, 27].includes(Math.floor(time)) ? 'a key' : `wall ${Math.floor(time)}`);
const sure = ({ values }) => (values.captions.includes('a key') ? '3' : '1');

function agent(script, given = {}) {
  return runMethod('videoagent', {
    seconds: 41,
    scene,
    given,
    reply: (call) => script[call.stage]?.(call) ?? findsKey(call),
  });
}
const reasonerCalls = ({ calls }) => calls.filter(({ role }) => role === 'reasoner').length;
const times = ({ answer }) => answer.evidence.captions.map(({ start }) => start);

test('stops after 2 calls when sure, with five frames captioned and none embedded', async () => {
  const run = await agent({ sufficiency: () => '{"confidence": "3"}' });
  expect([reasonerCalls(run), run.inStage('captions').length, run.used.has('embedder')]).toEqual([2, 5, false]);
  expect(times(run)).toEqual([0, 10, 20, 30, 40]);
});

test('finds the described frame in the named gap, in 5 calls, and ignores a gap that does not exist', async () => {
  const run = await agent({ sufficiency: sure, search: () => '1: none\n3: a key\n9: a key' });
  expect([run.answer.choice, reasonerCalls(run), run.answer.captions]).toEqual([1, 5, 6]);
  expect(times(run)).toEqual([0, 10, 20, 27, 30, 40]);
  expect(run.answer.notes).toEqual({});
});

test('the third answer is final, after 7 calls', async () => {
  const run = await agent({ search: () => '1: wall 5' });
  expect([reasonerCalls(run), run.answer.captions]).toEqual([7, 7]);
});

test('a bad later reply leaves the earlier answer, but a server error fails the question', async () => {
  const later = (reply) => ({
    search: () => '2: a key',
    answer: ({ values }) => (values.captions.includes('a key') ? reply : 'C'),
  });
  const { answer } = await agent(later('Hmm.'));
  expect(answer).toMatchObject({ choice: 2, captions: 5 });
  expect(Object.keys(answer.notes!)).toEqual([expect.stringContaining('earlier answer')]);
  await expect(agent(later({ cause: 'server error', message: 'Down.' }))).rejects.toThrow('Down.');
  await expect(agent({ answer: () => 'Hmm.' })).rejects.toMatchObject({ failure: { cause: 'unparsed' } });
});

test("without videos it searches the captions' text, and says so", async () => {
  const { answer, needs } = await agent(
    { sufficiency: sure, search: () => '2: a key' },
    { videos: false, captions: true },
  );
  expect([answer.choice, needs.videos]).toEqual([1, false]);
  expect(Object.keys(answer.notes!)).toEqual([expect.stringContaining("captions' text")]);
});
