import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { GgufFiles } from '../local-model';
import { smolLm3Metadata, smolVlmMetadata, type TextConfig, type Tokenizer, type VlmConfig } from './gguf-metadata';
import { ggufTensors } from './gguf-tensors';
import { withSafetensors } from './safetensors';
import { writeGguf } from './write-gguf';

/** Turns a model's folder, as its makers publish it, into what llama.cpp loads: SmolVLM's if `target` has a projector, else SmolLM3's. */
export async function convertToGguf(source: string, target: GgufFiles): Promise<void> {
  const read = (name: string): Promise<string> => readFile(join(source, name), 'utf8');
  const config: unknown = JSON.parse(await read('config.json'));
  const tokenizer: Tokenizer = JSON.parse(await read('tokenizer.json'));
  const weights = (await readdir(source)).filter((name) => name.endsWith('.safetensors')).sort();
  await withSafetensors(
    weights.map((name) => join(source, name)),
    async (tensors) => {
      if (target.vision) {
        const metadata = smolVlmMetadata(config as VlmConfig, tokenizer);
        const { text, vision } = ggufTensors(tensors, (config as VlmConfig).text_config, 'Q8_0');
        await writeGguf(target.text, metadata.text, text);
        await writeGguf(target.vision, metadata.vision, vision);
      } else {
        const metadata = smolLm3Metadata(config as TextConfig, tokenizer, await read('chat_template.jinja'));
        // Of llama.cpp's formats, Q4_0 reads prompts fastest on a CPU.
        await writeGguf(target.text, metadata, ggufTensors(tensors, config as TextConfig, 'Q4_0').text);
      }
    },
  );
}
