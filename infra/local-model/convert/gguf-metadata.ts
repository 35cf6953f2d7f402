import type { Metadata } from './write-gguf';

/** The parts of the publisher's config.json that the conversion reads. */
export type TextConfig = Record<
  | 'hidden_size'
  | 'intermediate_size'
  | 'max_position_embeddings'
  | 'num_attention_heads'
  | 'num_hidden_layers'
  | 'num_key_value_heads'
  | 'rms_norm_eps'
  | 'rope_theta'
  | 'vocab_size',
  number
>;

export interface VlmConfig {
  scale_factor: number;
  text_config: TextConfig;
  vision_config: Record<'hidden_size' | 'image_size' | 'num_attention_heads' | 'patch_size', number>;
}

/** The parts of tokenizer.json that the conversion reads. */
export interface Tokenizer {
  added_tokens: { id: number; content: string }[];
  model: { vocab: Record<string, number>; merges: [string, string][] };
}

/** What sets one family of text models apart. */
interface Family {
  architecture: string;
  /** llama.cpp's name for the rule that splits text into words. */
  splitting: string;
  startToken: string;
  endToken: string;
  chatTemplate: string;
}

const TOKEN_TYPE = { normal: 1, control: 3 };

/** The prompt format that SmolVLM was trained on. llama-server hands over one string, with a marker per image. */
const SMOLVLM_TEMPLATE = [
  '<|im_start|>{% for message in messages %}{{ message.role | capitalize }}:',
  "{{ '' if message.content.startswith('<__media') else ' ' }}{{ message.content }}<end_of_utterance>\n",
  '{% endfor %}{% if add_generation_prompt %}Assistant:{% endif %}',
].join('');

export function smolVlmMetadata(config: VlmConfig, tokenizer: Tokenizer): Record<'text' | 'vision', Metadata> {
  const text = textMetadata(config.text_config, tokenizer, {
    architecture: 'llama',
    splitting: 'smollm',
    startToken: '<|im_start|>',
    endToken: '<end_of_utterance>',
    chatTemplate: SMOLVLM_TEMPLATE,
  });
  return { text, vision: visionMetadata(config) };
}

export function smolLm3Metadata(config: TextConfig, tokenizer: Tokenizer, chatTemplate: string): Metadata {
  return textMetadata(config, tokenizer, {
    architecture: 'smollm3',
    splitting: 'llama-bpe',
    startToken: '<|begin_of_text|>',
    endToken: '<|im_end|>',
    chatTemplate,
  });
}

export function headSizeOf(config: TextConfig): number {
  return config.hidden_size / config.num_attention_heads;
}

function textMetadata(text: TextConfig, tokenizer: Tokenizer, family: Family): Metadata {
  const { architecture } = family;
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  const types = tokens.map(() => TOKEN_TYPE.normal);
  for (const { id, content } of tokenizer.added_tokens) {
    tokens[id] = content;
    types[id] = TOKEN_TYPE.control;
  }
  return {
    'general.architecture': architecture,
    'general.quantization_version': 2,
    [`${architecture}.vocab_size`]: text.vocab_size,
    [`${architecture}.context_length`]: text.max_position_embeddings,
    [`${architecture}.block_count`]: text.num_hidden_layers,
    [`${architecture}.embedding_length`]: text.hidden_size,
    [`${architecture}.feed_forward_length`]: text.intermediate_size,
    [`${architecture}.attention.head_count`]: text.num_attention_heads,
    [`${architecture}.attention.head_count_kv`]: text.num_key_value_heads,
    [`${architecture}.attention.layer_norm_rms_epsilon`]: { float: text.rms_norm_eps },
    [`${architecture}.rope.dimension_count`]: headSizeOf(text),
    [`${architecture}.rope.freq_base`]: { float: text.rope_theta },
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': family.splitting,
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': { integers: types },
    'tokenizer.ggml.merges': tokenizer.model.merges.map((pair) => pair.join(' ')),
    'tokenizer.ggml.bos_token_id': tokens.indexOf(family.startToken),
    'tokenizer.ggml.eos_token_id': tokens.indexOf(family.endToken),
    'tokenizer.ggml.add_bos_token': false,
    'tokenizer.chat_template': family.chatTemplate,
  };
}

function visionMetadata({ vision_config: vision, text_config, scale_factor }: VlmConfig): Metadata {
  return {
    'general.architecture': 'clip',
    'general.quantization_version': 2,
    'clip.projector_type': 'idefics3',
    'clip.has_vision_encoder': true,
    'clip.use_gelu': true,
    'clip.vision.image_size': vision.image_size,
    // The size that an image is enlarged to before it is cut into tiles. With none, the whole image is one tile.
    'clip.vision.preproc_image_size': 0,
    'clip.vision.patch_size': vision.patch_size,
    'clip.vision.embedding_length': vision.hidden_size,
    'clip.vision.attention.head_count': vision.num_attention_heads,
    'clip.vision.projection_dim': text_config.hidden_size,
    'clip.vision.projector.scale_factor': scale_factor,
    // SigLIP's base size and pixel range, which config.json leaves unsaid.
    'clip.vision.block_count': 12,
    'clip.vision.feed_forward_length': 3072,
    'clip.vision.attention.layer_norm_epsilon': { float: 1e-6 },
    'clip.vision.image_mean': { floats: [0.5, 0.5, 0.5] },
    'clip.vision.image_std': { floats: [0.5, 0.5, 0.5] },
  };
}
