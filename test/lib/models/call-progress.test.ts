import { CallProgress } from '../../../lib/models/call-progress';
import { usageOf } from '../../../lib/models/reply';

const identity = { id: 'm', temperature: 0 };
const origin = { run: 'r', variant: 'v', order: 0, stage: 's', role: 'scorer', model: 'm', scope: 'x' } as const;
const stepOf = (more = {}) => ({
  ...origin,
  template: 'Say {word}',
  values: { word: 'hi' },
  items: [{}],
  round: 0,
  ...more,
});
const replyOf = (more = {}) => ({ text: '', input: 0, output: 0, ms: 0, served: 'm', ...more });
const keyOf = (more = {}, model = {}) =>
  new CallProgress(stepOf(more), { ...identity, ...model }).advance(new Map())[0]!.request.key;

/** Answers every request with one reply. */
function settle(step: object, reply: object) {
  const progress = new CallProgress(stepOf(step), identity);
  const [item] = progress.advance(new Map());
  while (!progress.feed(item!, replyOf(reply)));
  return { ...progress.results[0], calls: progress.used.size };
}

test('a key stands for the request, and not for the run', () => {
  expect(keyOf({ run: 'other', variant: 'w', stage: 't', role: 'reasoner', template: 'Say hi', round: 2 })).toBe(
    keyOf(),
  );
  const frame = (content: string, frameSize: number, time: number) => ({
    footage: { content, frameSize },
    items: [{ frames: [time] }],
  });
  const changes = [
    {},
    { values: { word: 'ho' } },
    { maxTokens: 1 },
    { letters: 3 },
    frame('a', 512, 1),
    frame('b', 512, 1),
    frame('a', 256, 1),
    frame('a', 512, 2),
  ];
  expect(new Set(changes.map((change) => keyOf(change))).size).toBe(changes.length);
  // Stored replies are found by it, so it may never change.
  expect(keyOf()).toBe('24d30b1ab7bc1eb44e3149366115f68a');
});

test("a reply that reaches the method's own cap is a success; one cut before its answer is not", () => {
  expect(settle({ maxTokens: 5 }, { text: ' A man wal', finish: 'length' })).toEqual({ value: 'A man wal', calls: 1 });
  expect(settle({}, { text: 'A man wal', finish: 'length' })).toMatchObject({
    failure: { cause: 'truncated' },
    calls: 3,
  });
  expect(settle({ maxTokens: 5 }, { text: '<think>Hm', finish: 'length' })).toMatchObject({
    failure: { cause: 'truncated' },
  });
});

test('each round asks three times, but once after a refusal', () => {
  expect(settle({ round: 1 }, {})).toMatchObject({ failure: { cause: 'unparsed' }, calls: 6 });
  expect(settle({ round: 1 }, { finish: 'content_filter' })).toMatchObject({ failure: { cause: 'refused' }, calls: 2 });
});

test('a letter with and without its space is one letter, and a missing one is null', () => {
  const top = [
    ['A', Math.log(0.2)],
    [' A', Math.log(0.3)],
    [' C', -2],
    ['The', -9],
  ];
  expect(settle({ letters: 3 }, { text: 'A', top }).value).toEqual({
    scores: [expect.closeTo(Math.log(0.5)), null, -2],
    lowest: -9,
  });
});

test('cached tokens and half price lower the cost, and no price is no cost figure', () => {
  const reply = replyOf({ input: 1_000_000, cached: 400_000, output: 100_000 });
  const prices = { input: 2, cachedInput: 0.5, output: 10 };
  expect(usageOf(reply, prices).dollars).toBeCloseTo(1.2 + 0.2 + 1);
  expect(usageOf({ ...reply, halfPrice: true }, prices).dollars).toBeCloseTo(1.2);
  expect(usageOf(reply, undefined).dollars).toBeNull();
});
