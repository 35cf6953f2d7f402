import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareRun } from '../../../api/prepare/prepare-run';
import { readSettings } from '../../../api/settings/settings';
import { useScratchFolders } from '../../infra/scratch';

const newFolder = useScratchFolders();

async function prepared(methods: string[], more = {}) {
  const home = newFolder();
  const [questions, captions] = [join(home, 'q.jsonl'), join(home, 'c.json')];
  writeFileSync(questions, '{"id":"q","video":"v","question":"What?","choices":["a","b","c"],"answer":1}');
  writeFileSync(captions, '{"v":["One.","Two."]}');
  const options = { home, methods, questions, captions, model: 'm', baseUrl: 'http://127.0.0.1:1/v1', ...more };
  return prepareRun(options, await readSettings(options));
}

const set = { background: 'none' };

test("a command that keeps to the papers' ways names the run that store format 1 has for it", async () => {
  const methods = ['videoevent', 'llovi', 'videoagent', 'videotree', 'langrepo', 'blind'];
  expect((await prepared(methods, { set })).manifest.name).toBe(
    'videoevent+llovi+videoagent+videotree+langrepo+blind-q-e17c69f9',
  );
});

test('each other way makes another run', async () => {
  const ways = [{}, { relevance: 'logprob' }, { answerBy: 'letter' }, { select: 'even' }];
  const runs = await Promise.all(ways.map((way) => prepared(['videoevent'], { set: { ...set, ...way } })));
  expect(new Set(runs.map(({ manifest }) => manifest.name)).size).toBe(ways.length);
  expect(runs.map(({ letters }) => letters)).toEqual([{}, { scorer: 2 }, { reasoner: 3 }, {}]);
});

test('--model local takes only the models whose roles are used', async () => {
  const idsOf = async (methods, more) =>
    Object.entries((await prepared(methods, { model: 'local', ...more })).manifest.models).map(
      ([role, { identity }]) => `${role} ${identity.id}`,
    );
  expect(await idsOf(['videoevent'], { set })).toEqual([
    'reasoner HuggingFaceTB/SmolLM3-3B',
    'embedder Xenova/all-MiniLM-L6-v2',
  ]);
  expect(await idsOf(['blind'], {})).toEqual(['reasoner HuggingFaceTB/SmolLM3-3B']);
  // The chat model of the other roles is no embedder, so the bundled reasoner goes by its letters alone.
  expect(await idsOf(['videoevent'], { set, model: { default: 'm', reasoner: 'local' } })).toEqual([
    'scorer m',
    'reasoner HuggingFaceTB/SmolLM3-3B',
  ]);
}, 600_000);
