import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { buildOnce, cacheFolder } from '../cache';
import type { Notify } from '../notify';
import type { GgufFiles, LocalModel } from './local-model';

interface BundledModel extends Omit<LocalModel, 'fetch'> {
  commit: string;
  sha256: Record<string, string>;
  gigabytes: { published: number; converted: number };
}

// A revision is COMMIT-QUANTIZATION-NUMBER. Stored replies and converted files are kept under it, so a
// change to the conversion or to the prompt format needs a new last number.

/** What `--model local` serves to the roles that look at frames. */
export const VISION_MODEL: LocalModel = bundled({
  id: 'HuggingFaceTB/SmolVLM2-500M-Video-Instruct',
  revision: '4cde9d2-q8-1',
  takesPictures: true,
  maxTokens: 300,
  slots: 2,
  contextTokens: 8192,
  commit: '4cde9d208e19519c36917aa170fffc7e381aa0ad',
  sha256: {
    'config.json': 'ea6bc1237e96247f6258de3e202e2e62b93d6f386dc47e7b36b5588bf3a15e17',
    'tokenizer.json': '5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a',
    'model.safetensors': 'b9bfd456c9472c0acd5719d6e514c4b859891af205ee1a736552fd3497b8b0c3',
  },
  gigabytes: { published: 2, converted: 0.5 },
});

/** What `--model local` serves to the roles that read text. */
export const TEXT_MODEL: LocalModel = bundled({
  id: 'HuggingFaceTB/SmolLM3-3B',
  revision: 'fcdab60-q4-1',
  takesPictures: false,
  maxTokens: 2048,
  slots: 4,
  contextTokens: 8192,
  commit: 'fcdab600285a1a9288ed2b08a38e2499bb9cca79',
  sha256: {
    'config.json': 'c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1',
    'chat_template.jinja': 'a67c8ce5792ac7cabbdd2c00d55bcea8e5f634408502ac27473e5a02366cab39',
    'tokenizer.json': '7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005',
    'model-00001-of-00002.safetensors': 'e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd',
    'model-00002-of-00002.safetensors': '6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43',
  },
  gigabytes: { published: 6.2, converted: 1.9 },
});

function bundled(model: BundledModel): LocalModel {
  return { ...model, fetch: (notify) => fetchAndConvert(model, notify) };
}

/** The model's files, downloaded from its makers and converted once per user. */
async function fetchAndConvert(model: BundledModel, notify: Notify): Promise<GgufFiles> {
  const { id, revision, commit, gigabytes, takesPictures } = model;
  const filesIn = (folder: string): GgufFiles => ({
    text: join(folder, 'model.gguf'),
    vision: takesPictures ? join(folder, 'mmproj.gguf') : undefined,
  });
  const folder = join(cacheFolder(), 'models', `${basename(id)}-${revision}`);
  await buildOnce(folder, notify, async (empty) => {
    const { download, hubFileUrl } = await import('../download.js');
    const { convertToGguf } = await import('./convert/convert-to-gguf.js');
    // Outside the attempt's folder, so that the next attempt goes on with a download that was cut short.
    const source = join(cacheFolder(), 'downloads', commit);
    notify(`Downloading ${id} (${gigabytes.published} GB, first use only)`);
    for (const [name, sha256] of Object.entries(model.sha256)) {
      await download(hubFileUrl(id, commit, name), sha256, join(source, name), notify);
    }
    notify(`Converting it for llama.cpp (${gigabytes.converted} GB, kept in ${folder})`);
    await convertToGguf(source, filesIn(empty));
    await rm(source, { recursive: true });
  });
  return filesIn(folder);
}
