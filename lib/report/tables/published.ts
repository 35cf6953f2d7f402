import type { Benchmark } from '../../core/question';

/** Percentages, as printed. `types` follows the table's `types`; `captions` is the papers' "Avg. Capt.". */
type Figures = { accuracy?: number; meanOfTypes?: number; types?: number[]; captions?: number };
type PublishedRow = [system: string, model: string | null, figures: Figures];

export interface PublishedTable {
  source: string;
  benchmark: Benchmark;
  /** Null where the paper leaves it in doubt. */
  split: string | null;
  /** An ablation is kept for look-up, and is not set beside runs. */
  ablation?: true;
  types?: string[];
  note?: string;
  rows: PublishedRow[];
}

const GPT_4 = 'GPT-4, with GPT-4o-mini and LaViLa';
const LLAVA = 'LLaVA-1.6-Mistral-7B';
const unnamed = (parameters: string): string => `not stated (${parameters} parameters)`;
const VIDEO_TRAINED = 'Systems marked * were trained on videos.';

const SUBSET = { benchmark: 'egoschema', split: 'subset' } as const;
const FULL = { benchmark: 'egoschema', split: 'full' } as const;
const NEXTQA = { benchmark: 'nextqa', split: 'val' } as const;

function ablation(
  source: string,
  data: Pick<PublishedTable, 'benchmark' | 'split'>,
  model: string | null,
  settings: Record<string, [accuracy: number, captions?: number]>,
): PublishedTable {
  const rows = Object.entries(settings).map(
    ([setting, [accuracy, captions]]): PublishedRow => [setting, model, { accuracy, captions }],
  );
  return { source, ...data, ablation: true, rows };
}

/** Every table of the VideoEvent paper and of the VidCtx poster. */
export const PUBLISHED: readonly PublishedTable[] = [
  {
    source: 'VideoEvent paper, Table 1',
    ...SUBSET,
    rows: [
      ['VideoMindPalace', null, { accuracy: 68.6 }],
      ['VideoAgent', null, { accuracy: 60.2, captions: 8.4 }],
      ['VideoTree (few-shot)', null, { accuracy: 66.2, captions: 1142.4 }],
      ['VideoTree (zero-shot)', null, { accuracy: 63.4, captions: 62.4 }],
      ['LLoVi', null, { accuracy: 57.6, captions: 180 }],
      ['LangRepo', null, { accuracy: 66.2, captions: 180 }],
      ['VideoEvent (flat prompt)', GPT_4, { accuracy: 64.2, captions: 43.1 }],
      ['VideoEvent (event prompt)', GPT_4, { accuracy: 66.4, captions: 42.3 }],
      ['VideoAgent + background', null, { accuracy: 61.2, captions: 8.4 }],
      ['LLoVi + background', null, { accuracy: 63.8, captions: 180 }],
      ['VideoTree + background', null, { accuracy: 67.4, captions: 1142.4 }],
    ],
  },
  {
    source: 'VideoEvent paper, Table 1',
    ...FULL,
    rows: [
      ['MoReVQA', null, { accuracy: 51.7, captions: 30 }],
      ['ProViQ', null, { accuracy: 57.1, captions: 60 }],
      ['VideoAgent', null, { accuracy: 54.1, captions: 8.4 }],
      ['VideoTree (few-shot)', null, { accuracy: 61.1, captions: 1142.4 }],
      ['LLoVi', null, { accuracy: 50.3, captions: 180 }],
      ['LangRepo', null, { accuracy: 41.2, captions: 180 }],
      ['VideoEvent (flat prompt)', GPT_4, { accuracy: 58.1, captions: 43.1 }],
      ['VideoEvent (event prompt)', GPT_4, { accuracy: 59.3, captions: 42.3 }],
    ],
  },
  {
    source: 'VideoEvent paper, Table 1',
    benchmark: 'nextqa',
    split: null,
    note: "The VideoEvent paper gives the size of NExT-QA's test split, but several of its rows are figures on val.",
    rows: [
      ['VideoMindPalace', null, { accuracy: 75.8 }],
      ['DoraemonGPT', null, { accuracy: 54.7 }],
      ['ViperGPT', null, { accuracy: 60.0 }],
      ['MoReVQA', null, { accuracy: 69.2, captions: 16 }],
      ['ProViQ', null, { accuracy: 64.6, captions: 60 }],
      // The poster prints these same figures, and says what gave them.
      ['VideoAgent', 'GPT-4', { accuracy: 71.3, captions: 8.2 }],
      ['VideoTree (zero-shot)', 'GPT-4', { accuracy: 73.5, captions: 12.6 }],
      ['LangRepo', unnamed('12B'), { accuracy: 60.9, captions: 90 }],
      ['LLoVi', null, { accuracy: 67.7, captions: 45 }],
      ['VideoEvent (flat prompt)', GPT_4, { accuracy: 72.5, captions: 9.2 }],
      ['VideoEvent (event prompt)', GPT_4, { accuracy: 71.7, captions: 9.2 }],
    ],
  },
  {
    source: 'VidCtx poster',
    ...NEXTQA,
    types: ['C', 'T', 'D'],
    note: VIDEO_TRAINED,
    rows: [
      ['LLoVi', 'GPT-3.5', { accuracy: 66.3, types: [67.1, 60.1, 76.5] }],
      ['LLoVi', 'GPT-4', { accuracy: 73.8, types: [73.7, 70.2, 81.9] }],
      ['VideoTree', 'GPT-4', { accuracy: 73.5, types: [75.2, 67.0, 81.3] }],
      ['VideoAgent', 'GPT-4', { accuracy: 71.3, types: [72.7, 64.5, 81.1] }],
      ['VFC *', unnamed('<1B'), { accuracy: 51.5, types: [51.6, 45.4, 64.1] }],
      ['InternVideo *', unnamed('<1B'), { accuracy: 49.1, types: [48.0, 43.4, 65.1] }],
      ['SeViLA *', unnamed('4B'), { accuracy: 63.6, types: [61.5, 61.3, 75.6] }],
      ['LangRepo', unnamed('12B'), { accuracy: 60.9, types: [64.4, 51.4, 69.1] }],
      ['Q-ViD', unnamed('12B'), { accuracy: 66.3, types: [67.6, 61.6, 72.2] }],
      ['VideoChat2 *', unnamed('7B'), { accuracy: 61.7, types: [61.9, 57.4, 69.9] }],
      ['VidCtx', LLAVA, { accuracy: 70.7, types: [71.7, 65.1, 79.2] }],
    ],
  },
  {
    source: 'VidCtx poster',
    benchmark: 'intentqa',
    split: 'test',
    note: VIDEO_TRAINED,
    rows: [
      ['LLoVi', 'GPT-4', { accuracy: 67.1 }],
      ['VideoTree', 'GPT-4', { accuracy: 66.9 }],
      ['SeViLA *', unnamed('4B'), { accuracy: 60.9 }],
      ['LangRepo', unnamed('12B'), { accuracy: 59.1 }],
      ['Q-ViD', unnamed('12B'), { accuracy: 63.6 }],
      ['VidCtx', LLAVA, { accuracy: 67.1 }],
    ],
  },
  {
    source: 'VidCtx poster',
    benchmark: 'star',
    split: 'val',
    types: ['Interaction', 'Sequence', 'Prediction', 'Feasibility'],
    note: `${VIDEO_TRAINED} VideoChat2's printed average fits the mean over questions; that of its types is 60.3.`,
    rows: [
      ['InternVideo *', unnamed('<1B'), { meanOfTypes: 41.6, types: [43.8, 43.2, 42.3, 37.4] }],
      ['SeViLA *', unnamed('4B'), { meanOfTypes: 44.6, types: [48.3, 45.0, 44.4, 40.8] }],
      ['Q-ViD', unnamed('12B'), { meanOfTypes: 45.7, types: [48.2, 47.2, 43.9, 43.4] }],
      ['VideoChat2 *', unnamed('7B'), { accuracy: 63.8, types: [62.4, 67.2, 57.5, 53.9] }],
      ['VidCtx', LLAVA, { meanOfTypes: 51.1, types: [53.9, 54.3, 51.4, 44.7] }],
    ],
  },
  ablation('VideoEvent paper, Table 2 (events and sampling)', SUBSET, GPT_4, {
    'All events': [62.6, 86],
    'Top five events': [60.6, 68],
    'All events, sampled': [62.6, 42],
    'Top five events, sampled': [60.4, 33],
  }),
  ablation('VideoEvent paper, Table 3 (smoothing)', FULL, GPT_4, {
    'Window 5': [58.0, 44.21],
    'Window 7': [58.4, 43.85],
    'Window 11': [58.9, 42.88],
    'Window 13': [59.3, 42.35],
    'Window 15': [58.7, 41.87],
  }),
  ablation('VideoEvent paper, Table 4 (background frame)', SUBSET, GPT_4, {
    'No background': [62.6],
    'Middle frame': [63.6],
    'Most relevant frame': [64.2],
  }),
  ablation('VideoEvent paper, Table 5 (background in other methods)', SUBSET, null, {
    LLoVi: [61.2],
    'LLoVi + background': [63.8],
    VideoAgent: [60.2],
    'VideoAgent + background': [61.2],
    VideoTree: [66.2],
    'VideoTree + background': [67.4],
  }),
  ablation('VidCtx poster (frames)', NEXTQA, LLAVA, {
    '1 frame': [63.5],
    '2 frames': [66.8],
    '4 frames': [68.8],
    '8 frames': [69.2],
    '16 frames': [70.1],
    '32 frames': [70.3],
    '64 frames': [70.7],
  }),
  ablation('VidCtx poster (captions alone)', NEXTQA, LLAVA, {
    'Captions only, 32 frames': [67.3],
    'VidCtx, 32 frames': [70.3],
  }),
  ablation('VidCtx poster (context)', NEXTQA, LLAVA, {
    'No context': [67.9],
    '16 captions joined': [68.3],
    'Current caption': [69.9],
    'Distant caption, without the question': [69.5],
    'Distant caption': [70.7],
  }),
  ablation('VidCtx poster (pooling)', NEXTQA, LLAVA, {
    Vote: [69.7],
    Mean: [69.3],
    Max: [69.2],
    'Softmax, mean': [70.2],
    'Softmax, max': [70.6],
    'L1, max': [70.7],
  }),
];
