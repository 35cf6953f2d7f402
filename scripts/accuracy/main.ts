// `npm run accuracy -- PART...`: the runs behind docs/accuracy.md. Each prints its vidqa command, its result and its time.
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { show } from '../../api';
import { homeOf } from '../../api/settings/settings';
import { makeSample, QUESTIONS, SAMPLE_OPTIONS } from '../../examples/sample/make-sample';
import { SCENES } from '../../examples/sample/scenes';
import { findProgram } from '../../infra/programs';
import { messageOf } from '../../lib/core/failure';
import { egoschemaFiles, flagsOf, nextqaFiles } from '../bench/data';
import { groundingTable } from './grounding';
import { nextgqaQuestions, nextqaSample, nextqaSubsample, swappedCaptions } from './inputs';

const VIDQA = join(dirname(require.resolve('#package.json')), 'dist/cli/main.js');
const set = (...options: string[]): string[] => options.flatMap((option) => ['--set', option]);
const NO_CHAT_MODEL = set('relevance=embedding', 'answerBy=similarity', 'background=none');
const LOCAL = ['--model', 'local'];
/** The relevance study is sized to take about half an hour on two cores. */
const SHORT_VIDEOS = { size: 100, seconds: 15 };

function vidqa(...args: string[]): void {
  console.log(`\n$ vidqa ${args.join(' ')}`);
  const began = Date.now();
  const { status } = spawnSync(process.execPath, [VIDQA, ...args], { stdio: 'inherit' });
  console.log(`Took ${Math.round((Date.now() - began) / 1000)} s`);
  // With 3, the run has ended and its failed questions count as wrong.
  if (status !== 0 && status !== 3) throw new Error(`vidqa ended with code ${status}.`);
}

function run(name: string, method: string, files: object, ...flags: string[]): void {
  vidqa('run', method, ...flagsOf({ ...files, name }), ...flags);
}

const seeded = async (size: number): Promise<{ questions: string; captions: string }> => ({
  ...nextqaFiles(),
  questions: await nextqaSample(size),
});

const PARTS: Record<string, () => Promise<void>> = {
  async reordered() {
    const folder = join(homeOf({}), 'accuracy', 'reordered');
    const sample = await makeSample(folder, await findProgram('ffmpeg', console.error), SCENES.toReversed());
    const options = Object.entries(SAMPLE_OPTIONS).map(([name, value]) => `${name}=${value}`);
    run('reordered', 'videoevent', sample, ...LOCAL, ...set(...options));
    for (const { id } of QUESTIONS) {
      const [variant] = (await show('reordered', id)).variants;
      console.log(`${id}: events ${JSON.stringify(variant?.evidence?.events)}`);
    }
  },
  async egoschema() {
    run('egoschema', 'videoevent', egoschemaFiles(), '--labelled', ...NO_CHAT_MODEL);
  },
  async nextqa() {
    run('nextqa', 'videoevent', nextqaFiles(), ...NO_CHAT_MODEL);
  },
  async controls() {
    const egoschema = { ...egoschemaFiles(), captions: await swappedCaptions(egoschemaFiles().captions) };
    run('egoschema-swapped', 'videoevent', egoschema, '--labelled', ...NO_CHAT_MODEL);
    const nextqa = { ...(await seeded(1000)), captions: await swappedCaptions(nextqaFiles().captions) };
    run('nextqa-swapped', 'videoevent', nextqa, ...NO_CHAT_MODEL);
  },
  async grounding() {
    const files = { ...nextqaFiles(), questions: await nextgqaQuestions() };
    run('nextgqa', 'videoevent', files, ...NO_CHAT_MODEL, ...set('events=1', 'window=3'));
    run('nextgqa-default', 'videoevent', files, ...NO_CHAT_MODEL, ...set('events=1'));
    console.log(await groundingTable(['nextgqa', 'nextgqa-default']));
  },
  async local() {
    run('local', 'videoevent', await seeded(500), ...LOCAL, ...set('background=none'));
  },
  async blind() {
    run('blind', 'blind', { questions: await nextqaSample(500) }, ...LOCAL);
    vidqa('compare', 'blind', 'local');
  },
  async selection() {
    const files = { ...nextqaFiles(), questions: await nextqaSubsample(500, 50) };
    run('even', 'videoevent', files, ...LOCAL, ...set('background=none', 'select=even'));
    run('all', 'llovi', files, ...LOCAL);
    for (const control of ['even', 'all']) vidqa('compare', control, 'local', '--overlap');
  },
  async relevance() {
    const files = { ...nextqaFiles(), questions: await nextgqaQuestions(SHORT_VIDEOS) };
    const common = [
      ...LOCAL,
      ...set('answerBy=similarity', 'background=none', 'events=1', 'clipSeconds=4', 'window=1'),
    ];
    const kinds = {
      embedding: 'relevance=embedding',
      logprob: 'relevance=logprob',
      pack: 'pack=8',
      rating: 'relevance=rating',
    };
    for (const [name, option] of Object.entries(kinds)) run(name, 'videoevent', files, ...common, ...set(option));
    console.log(await groundingTable(Object.keys(kinds)));
  },
};

async function main(names: string[]): Promise<void> {
  if (names.length === 0 || !names.every((name) => Object.hasOwn(PARTS, name))) {
    throw new Error(`Name some of these parts: ${Object.keys(PARTS).join(', ')}.`);
  }
  for (const name of names) await PARTS[name]?.();
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`Error: ${messageOf(error)}`);
  process.exitCode = 1;
});
