import { listVideoFolder, matchVideos } from '../../../lib/datasets/find-videos';
import { readCaptions } from '../../../lib/datasets/read-captions';
import { readEvidenceSpans } from '../../../lib/datasets/read-evidence-spans';
import { readPredictions } from '../../../lib/datasets/read-predictions';
import { readQuestions } from '../../../lib/datasets/read-questions';
import { dataFile, describeWithData } from '../../support/real-data';

const EGOSCHEMA = 'egoschema/questions.json';
const STAR = 'star/STAR_val.derived.json';
const loaded = new Map<string, ReturnType<typeof readQuestions>>();

function load(file: string) {
  const answers = file === EGOSCHEMA ? dataFile('egoschema/subset_answers.json') : undefined;
  if (!loaded.has(file)) loaded.set(file, readQuestions({ questions: dataFile(file), answers }));
  return loaded.get(file)!;
}

function tally(values: unknown[]) {
  const counts: Record<string, number> = {};
  for (const value of values) counts[String(value)] = (counts[String(value)] ?? 0) + 1;
  return counts;
}

describeWithData('the public benchmark files', () => {
  test.each([
    [EGOSCHEMA, 'egoschema', 'full', 5031, 500],
    ['egoschema/llovi_subset_anno.json', 'egoschema', 'subset', 500, 500],
    ['egoschema/variants/igvlm_EgoSchema.csv', 'egoschema', 'subset', 500, 500],
    ['nextqa/val.csv', 'nextqa', 'val', 4996, 4996],
    ['nextqa/test.csv', 'nextqa', 'test', 8564, 8564],
    ['nextqa/variants/nextgqa_repo_val.csv', 'nextqa', 'val', 4996, 4996],
    ['intentqa/test.csv', 'intentqa', 'test', 2134, 2134],
    [STAR, 'star', 'val', 7098, 7098],
    ['other/longvideobench_lvb_val.json', 'longvideobench', 'val', 1337, 1337],
    ['videos/nextqa/val.slice.csv', 'nextqa', null, 9, 9],
    ['videos/star/EK19H.slice.json', 'star', null, 7, 7],
  ])('%s is %s %s', async (file, benchmark, split, count, labelled) => {
    const { questions, ...rest } = await load(file);
    expect(rest).toEqual({ benchmark, split, warnings: [] });
    expect(new Set(questions.map(({ id }) => id)).size).toBe(count);
    expect(questions.filter(({ label }) => label !== null)).toHaveLength(labelled);
  });

  test.each([
    ['nextqa/val.csv', 570, { CW: 1924, CH: 683, TN: 895, TP: 54, TC: 663, DC: 177, DL: 295, DO: 305 }],
    ['nextqa/test.csv', 1000, { CW: 3329, CH: 1173, TN: 1399, TP: 93, TC: 1165, DC: 322, DL: 483, DO: 600 }],
    ['intentqa/test.csv', 567, { CW: 1250, CH: 359, TN: 503, TP: 22 }],
    [STAR, 914, { Interaction: 2398, Sequence: 3586, Prediction: 624, Feasibility: 490 }],
  ])('%s has its %d videos and its types', async (file, videos, types) => {
    const { questions } = await load(file);
    expect(new Set(questions.map(({ video }) => video)).size).toBe(videos);
    expect(tally(questions.map(({ type }) => type))).toEqual(types);
  });

  test('the quirks of single questions survive', async () => {
    const next = new Map((await load('nextqa/test.csv')).questions.map((question) => [question.id, question]));
    expect(next.get('3842638015_4')!.label).toBe(4);
    expect(next.get('4544425606_3')!.choices).toContain('none');
    const star = (await load(STAR)).questions;
    expect(new Set(star.map(({ video, start, end }) => `${video} ${start} ${end}`)).size).toBe(3373);
    expect(star.filter(({ start }) => start === 0)).toHaveLength(1698);
    const long = (await load('other/longvideobench_lvb_val.json')).questions;
    expect(tally(long.map(({ choices }) => choices.length))).toEqual({ 5: 983, 4: 353, 3: 1 });
  });

  test.each(['egoschema/llovi_subset_anno.json', 'egoschema/variants/igvlm_EgoSchema.csv'])(
    '%s equals the official subset',
    async (file) => {
      const official = (await load(EGOSCHEMA)).questions.filter(({ label }) => label !== null);
      expect(tally(official.map(({ label }) => label))).toEqual({ 0: 101, 1: 108, 2: 91, 3: 83, 4: 117 });
      const byId = (questions: { id: string }[]) => Object.fromEntries(questions.map((one) => [one.id, one]));
      expect(byId((await load(file)).questions)).toEqual(byId(official));
    },
  );

  test("NExT-GQA's copy of val differs in one known row", async () => {
    const official = (await load('nextqa/val.csv')).questions;
    const copy = (await load('nextqa/variants/nextgqa_repo_val.csv')).questions;
    const differing = copy.filter((question, index) => JSON.stringify(question) !== JSON.stringify(official[index]));
    expect(differing.map(({ id }) => id)).toEqual(['7987845241_6']);
  });

  test.each([
    ['egoschema_lavila_subset.json', EGOSCHEMA, 500, 90000],
    ['nextqa_allcaps_1fps.zip', 'nextqa/val.csv', 570, 24089],
    ['nextqa_videoinsta_cogagent_30_words.json', 'nextqa/val.csv', 570, 24080],
    ['intentqa_videoinsta_cogagent_10_words.json', 'intentqa/test.csv', 567, 25467],
  ])('%s has its captions', async (file, questions, videoCount, captionCount) => {
    const videos = (await load(questions)).questions.map(({ video }) => video);
    const { tracks, warnings } = await readCaptions(dataFile(`captions/${file}`), { videos });
    const texts = [...tracks.values()].flatMap((track) => track.texts);
    expect([tracks.size, texts.length, warnings]).toEqual([videoCount, captionCount, []]);
    expect(texts.filter((text) => text !== text.trim())).toEqual([]);
  });

  test.each([
    ['egoschema_akeys_20250315_162843.json', 'egoschema/llovi_subset_anno.json', 330],
    ['nextqa_HGA-bert-ft-h256-val.json', 'nextqa/val.csv', 2485],
  ])('%s has its known number right', async (file, questionFile, correct) => {
    const { questions } = await load(questionFile);
    const { predictions } = await readPredictions(dataFile(`predictions/${file}`), questions);
    expect(predictions.size).toBe(questions.length);
    expect(questions.filter(({ id, label }) => predictions.get(id) === label)).toHaveLength(correct);
  });

  test("NExT-GQA's spans belong to val's questions", async () => {
    const spans = await readEvidenceSpans(dataFile('nextqa/nextgqa_gsub_val.json'));
    expect((await load('nextqa/val.csv')).questions.filter(({ id }) => spans.has(id))).toHaveLength(3358);
    expect(spans.get('10001787725_1')).toEqual([{ start: 1.2, end: 5.8 }]);
  });

  test("STAR's cut clip serves the two questions of its span", async () => {
    const sources = matchVideos(await listVideoFolder(dataFile('videos')), (await load(STAR)).questions);
    const cut = [...sources].filter(([, source]) => source.alreadyCut).map(([id]) => id);
    expect(cut).toEqual(['Interaction_T1_1375', 'Interaction_T2_1304']);
    expect(sources.get('Sequence_T1_5076')!.location).toMatch(/EK19H\.mp4$/);
  });
});
