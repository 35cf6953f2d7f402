import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Config, type Tokenizer, textMetadata, visionMetadata } from './gguf-metadata';
import { ggufTensors } from './gguf-tensors';
import { withSafetensors } from './safetensors';
import { writeGguf } from './write-gguf';

export interface GgufFiles {
  text: string;
  vision: string;
}

/** Turns a SmolVLM folder, as its makers publish it, into the two files that llama-server loads. */
export async function convertToGguf(source: string, target: GgufFiles): Promise<void> {
  const config: Config = JSON.parse(await readFile(join(source, 'config.json'), 'utf8'));
  const tokenizer: Tokenizer = JSON.parse(await readFile(join(source, 'tokenizer.json'), 'utf8'));
  await withSafetensors(join(source, 'model.safetensors'), async (tensors) => {
    const { text, vision } = ggufTensors(tensors, config.text_config.head_dim);
    await writeGguf(target.text, textMetadata(config, tokenizer), text);
    await writeGguf(target.vision, visionMetadata(config), vision);
  });
}
