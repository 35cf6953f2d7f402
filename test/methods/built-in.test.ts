import { existsSync, readFileSync } from 'node:fs';
import { placeholdersOf } from '../../lib/core/template';
import { BUILT_IN_METHODS } from '../../methods/built-in';
import { clipGrid } from '../../methods/shared/sampling';
import { findsKey, rates, runMethod } from './run-method';

const world = { seconds: 24, scene: (time) => `scene ${Math.floor(time)}` };

/** Each method as it comes, and with each other word or switch of each option. */
const settings = Object.entries(BUILT_IN_METHODS).flatMap(([name, { options = {} }]) => [
  [name, {}] as const,
  ...Object.entries(options).flatMap(([option, spec]) =>
    (spec.words ?? (spec.default === false ? [true] : option === 'pack' ? [5] : []))
      .filter((value) => value !== spec.default)
      .map((value) => [name, { [option]: value }] as const),
  ),
]);

test.each(settings)(
  '%s %j fills every placeholder, names every stage and needs exactly what it uses',
  async (name, set) => {
    for (const given of [{ rawLogits: true }, { rawLogits: true, frameEmbeddings: false, captions: true }]) {
      const { needs, used, verbs } = await runMethod(name, { ...world, given }, set);
      const needed = [...needs.roles, ...(needs.videos ? ['videos'] : []), ...(needs.captions ? ['captions'] : [])];
      expect([...used].sort()).toEqual(needed.sort());
      expect(verbs.filter((verb) => verb.startsWith(':'))).toEqual([]);
    }
  },
);

test.each(settings)('%s %j answers about a video of 0.3 s, with 2 and with 25 choices', async (name, set) => {
  for (const length of [2, 25]) {
    const question = { choices: Array.from({ length }, (_, index) => `thing ${index}`) };
    const { answer, calls } = await runMethod(
      name,
      { ...world, seconds: 0.3, question, given: { rawLogits: true } },
      set,
    );
    expect(answer.choice).toBe(0);
    if (set.answerBy !== 'similarity') expect(calls.at(-1)!.text).toContain(`thing ${length - 1}`);
    expect(calls.flatMap(({ frames }) => frames ?? []).filter((time) => !(time > 0 && time < 0.3))).toEqual([]);
  }
});

test('the methods that caption without the question send the same request for the same clip', async () => {
  const requests = async (name) =>
    (await runMethod(name, world)).inStage('captions').map(({ values }) => values.request);
  const ofVideoEvent = await requests('videoevent');
  for (const name of ['llovi', 'videotree', 'videoagent', 'langrepo']) {
    const own = await requests(name);
    expect(own.length).toBeGreaterThan(4);
    expect(ofVideoEvent).toEqual(expect.arrayContaining(own));
  }
});

test.each(['llovi', 'videoagent', 'videotree'])(
  "%s gains VideoEvent's background, from the same requests",
  async (name) => {
    const sees = (call) =>
      call.stage === 'background' ? (Math.abs(call.frames[0] - 18) < 2 ? 'a key' : 'a wall') : undefined;
    const planted = { ...world, reply: (call) => rates(/scene 1[789]/)(call) ?? sees(call) ?? findsKey(call) };
    const [none, middle, peak] = await Promise.all(
      ['none', 'middle', 'peak'].map((background) => runMethod(name, planted, { background, window: 3 })),
    );
    expect([none, middle, peak].map((run) => run!.answer.choice)).toEqual([0, 0, 1]);
    expect(middle!.answer.evidence!.background).toEqual({ time: 12.5, description: 'a wall' });
    const videoevent = await runMethod('videoevent', planted, { window: 3 });
    for (const stage of ['relevance', 'background']) expect(peak!.inStage(stage)).toEqual(videoevent.inStage(stage));
  },
);

test('clips cover the span, and a sliver joins the last one', () => {
  expect(clipGrid({ start: 0, end: 180.03 }, 1).slice(179)).toEqual([{ start: 179, end: 180.03 }]);
  expect(clipGrid({ start: 1.1, end: 6.1 }, 2)).toEqual([
    { start: 1.1, end: 3.1 },
    { start: 3.1, end: 5.1 },
    { start: 5.1, end: 6.1 },
  ]);
});

test.each(Object.values(BUILT_IN_METHODS))("$name's page names every option, prompt and placeholder", (method) => {
  const pages = ['docs/methods.md', `docs/methods/${method.name}.md`];
  expect(pages.filter(existsSync)).toEqual(pages);
  const text = pages.map((page) => readFileSync(page, 'utf8')).join('\n');
  const prompts = Object.entries(method.prompts ?? {});
  const names = [
    ...Object.keys(method.options ?? {}),
    ...prompts.flatMap(([name, template]) => [
      name,
      ...placeholdersOf(template).map((placeholder) => `{${placeholder}}`),
    ]),
  ];
  expect(names.filter((name) => !text.includes(`\`${name}\``))).toEqual([]);
});
