import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { buildOnce } from '../build-once';
import { cacheFolder } from '../cache-folder';
import { download } from '../download';
import type { Notify } from '../notify';
import { convertToGguf, type GgufFiles } from './convert-to-gguf';
import { LOCAL_MODEL } from './local-model';

const COMMIT = '4cde9d208e19519c36917aa170fffc7e381aa0ad';
const SHA256 = {
  'config.json': 'ea6bc1237e96247f6258de3e202e2e62b93d6f386dc47e7b36b5588bf3a15e17',
  'tokenizer.json': '5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a',
  'model.safetensors': 'b9bfd456c9472c0acd5719d6e514c4b859891af205ee1a736552fd3497b8b0c3',
};

/** The local model's files, downloaded from its makers and converted once per user. */
export async function fetchWeights(notify: Notify): Promise<GgufFiles> {
  const { id, revision } = LOCAL_MODEL;
  const folder = join(cacheFolder(), 'models', `${basename(id)}-${revision}`);
  await buildOnce(folder, notify, async (empty) => {
    // Outside the attempt's folder, so that the next attempt goes on with a download that was cut short.
    const source = join(cacheFolder(), 'downloads', COMMIT);
    const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
    notify(`Downloading ${id} (2.0 GB, first use only)`);
    for (const [name, sha256] of Object.entries(SHA256)) {
      await download(`${hub}/${id}/resolve/${COMMIT}/${name}`, sha256, join(source, name), notify);
    }
    notify(`Converting it for llama.cpp (550 MB, kept in ${folder})`);
    await convertToGguf(source, filesIn(empty));
    await rm(source, { recursive: true });
  });
  return filesIn(folder);
}

function filesIn(folder: string): GgufFiles {
  return { text: join(folder, 'model.gguf'), vision: join(folder, 'mmproj.gguf') };
}
