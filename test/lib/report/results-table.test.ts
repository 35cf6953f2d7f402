import { sumOf } from '../../../lib/core/statistics';
import { PUBLISHED } from '../../../lib/report/tables/published';
import { resultsTable } from '../../../lib/report/tables/results-table';
import { failed, type MadeUpRun, madeUpQuestions, madeUpResults, marked, stageUsage } from '../../support/made-up-run';

function run(change: Partial<MadeUpRun> = {}) {
  const usage = (i: number) => [stageUsage('answer', `a${i}`)];
  return madeUpResults({
    questions: madeUpQuestions(500),
    variants: [{ outcome: (q, i) => (i < 490 ? marked(q, i < 266, { captions: 42, usage: usage(i) }) : failed()) }],
    ...change,
  });
}
const markdown = (...runs: Partial<MadeUpRun>[]) => resultsTable(runs.map(run), 'markdown');

test('a row has the model, the accuracy with its interval and n, and the cost per question', () => {
  expect(markdown({}).split('\n').slice(0, 5)).toEqual([
    '### q.jsonl',
    '',
    '| System | Model | Accuracy | 95% interval | n | Failed | Captions | Tokens | Dollars |',
    '| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |',
    '| videoevent | model | 53.2 | 48.8–57.5 | 500 | 10 | 42.0 | 108 | \\$0.49 |',
  ]);
  expect(markdown({})).not.toContain('Published');
});

test('a model without a price costs "unknown", and each model is named with its roles', () => {
  const usage = [stageUsage('relevance', 'r', { role: 'scorer', dollars: null })];
  const results = run({ variants: [{ outcome: (q) => marked(q, true, { usage }) }] });
  results.manifest.models.scorer = { name: 'small', key: 'small', identity: { id: 'small', temperature: 0 } };
  expect(resultsTable([results], 'markdown')).toMatch(/\| model \(reasoner\), small \(scorer\) \|.*\| unknown \|/);
});

test("all of EgoSchema with the subset's labels is set beside the subset's figures", () => {
  const data = { benchmark: 'egoschema', split: 'full' } as const;
  const withLabels = (count: number) => madeUpQuestions(5031, (i) => (i < count ? {} : { label: null }));
  const subset = markdown({ data, questions: withLabels(500) });
  expect(subset).toContain('### EgoSchema, subset');
  expect(subset).toMatch(/VideoEvent \(event prompt\) \| GPT-4, .*\| 66\.4 \|/);
  expect(subset).not.toContain('59.3');
  expect(markdown({ data, questions: withLabels(0) })).toMatch(/### EgoSchema, full.*\| 59\.3 \|/s);
});

test("STAR's published averages go under the mean of types", () => {
  const types = ['Interaction', 'Interaction', 'Sequence', 'Prediction', 'Feasibility'];
  const text = markdown({
    data: { benchmark: 'star', split: 'val' },
    questions: madeUpQuestions(5, (i) => ({ type: types[i] })),
    variants: [{ outcome: (q, i) => marked(q, i < 2) }],
  });
  expect(text).toContain('| Mean of types | Accuracy | 95% interval | Interaction | Sequence |');
  expect(text).toContain('| videoevent | model | 25.0 | 40.0 |');
  expect(text).toContain('| VidCtx | LLaVA-1.6-Mistral-7B | 51.1 | – | – | 53.9 | 54.3 |');
});

test('each published average agrees with its parts, which guards against a slip in copying', () => {
  const rows = PUBLISHED.flatMap((table) => table.rows.map(([, , figures]) => figures)).filter(({ types }) => types);
  expect(rows).toHaveLength(16);
  for (const { types, meanOfTypes, accuracy } of rows) {
    // The questions of each type in NExT-QA val, and in STAR val.
    const sizes = types!.length === 3 ? [2607, 1612, 777] : [2398, 3586, 624, 490];
    const weights = meanOfTypes ? [1, 1, 1, 1] : sizes;
    const mean = types!.reduce((sum, value, at) => sum + value * weights[at]!, 0) / sumOf(weights, Number);
    expect(Math.abs(mean - (meanOfTypes ?? accuracy!))).toBeLessThan(1.2);
  }
});

test('runs share a table only when they are on the same questions', () => {
  const text = markdown({ name: 'a' }, { name: 'b' }, { name: 'c', data: { file: 'c.csv', questionsHash: 'other' } });
  expect(text.match(/^### .*|\w\/videoevent/gm)).toEqual([
    '### q.jsonl',
    'a/videoevent',
    'b/videoevent',
    '### c.csv',
    'c/videoevent',
  ]);
});

test.each(['markdown', 'latex'] as const)("%s says that a run is partial, and gives the method's remarks", (format) => {
  const results = run({
    data: { size: 5031 },
    variants: [{ outcome: (q, i) => (i < 100 ? marked(q, true, { notes: { 'clips left unscored': 2 } }) : undefined) }],
  });
  const text = resultsTable([results], format);
  expect(text).toContain('videoevent (partial)');
  expect(text).toContain('only the first 500 of 5,031 questions, and it waits for 400 of its 500 answers.');
  expect(text).toContain('clips left unscored: 200');
});

describe('markup stays text', () => {
  const named = (name: string, format: 'markdown' | 'latex') =>
    resultsTable(
      [run({ model: name, data: { file: name }, variants: [{ name, outcome: (q) => marked(q, true) }] })],
      format,
    );

  test('in Markdown', () => {
    const text = named('<b>|\n![a](http://x) *`$x$`* &lt; \\', 'markdown');
    const escaped = String.raw`\<b\>\| !\[a\](http\://x) \*${'\\`'}\$x\$${'\\`'}\* \&lt; \\`;
    expect(text).toContain(`### ${escaped}\n`);
    expect(text).toContain(`\n| ${escaped} | ${escaped} | 100.0 |`);
  });

  test('in LaTeX', () => {
    const text = named('[1] \\input{x} & $a_b^^5c$ 5% #~\n\n*', 'latex');
    const escaped = String.raw`{[}1] \textbackslash{}input\{x\} \& \$a\_b\textasciicircum{}\textasciicircum{}5c\$ 5\% \#\textasciitilde{} {*}`;
    expect(text).toContain(`\\caption{${escaped}}\n`);
    expect(text).toContain(`\n${escaped} & ${escaped} & 100.0 & 99.2--100.0 &`);
  });
});
