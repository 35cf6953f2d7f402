import type { Metadata } from './write-gguf';

/** The parts of the publisher's config.json that the conversion reads. */
export interface Config {
  scale_factor: number;
  text_config: Record<
    | 'head_dim'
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
  vision_config: Record<'hidden_size' | 'image_size' | 'num_attention_heads' | 'patch_size', number>;
}

/** The same of tokenizer.json. */
export interface Tokenizer {
  added_tokens: { id: number; content: string }[];
  model: { vocab: Record<string, number>; merges: [string, string][] };
}

const TOKEN_TYPE = { normal: 1, control: 3 };

/** The prompt format that the model was trained on. llama-server hands over one string, with a marker per image. */
const CHAT_TEMPLATE = [
  '<|im_start|>{% for message in messages %}{{ message.role | capitalize }}:',
  "{{ '' if message.content.startswith('<__media') else ' ' }}{{ message.content }}<end_of_utterance>\n",
  '{% endfor %}{% if add_generation_prompt %}Assistant:{% endif %}',
].join('');

export function textMetadata({ text_config: text }: Config, tokenizer: Tokenizer): Metadata {
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  const types = tokens.map(() => TOKEN_TYPE.normal);
  for (const { id, content } of tokenizer.added_tokens) {
    tokens[id] = content;
    types[id] = TOKEN_TYPE.control;
  }
  return {
    'general.architecture': 'llama',
    'general.quantization_version': 2,
    'llama.vocab_size': text.vocab_size,
    'llama.context_length': text.max_position_embeddings,
    'llama.block_count': text.num_hidden_layers,
    'llama.embedding_length': text.hidden_size,
    'llama.feed_forward_length': text.intermediate_size,
    'llama.attention.head_count': text.num_attention_heads,
    'llama.attention.head_count_kv': text.num_key_value_heads,
    'llama.attention.layer_norm_rms_epsilon': { float: text.rms_norm_eps },
    'llama.rope.dimension_count': text.head_dim,
    'llama.rope.freq_base': { float: text.rope_theta },
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': 'smollm',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': { integers: types },
    'tokenizer.ggml.merges': tokenizer.model.merges.map((pair) => pair.join(' ')),
    'tokenizer.ggml.bos_token_id': tokens.indexOf('<|im_start|>'),
    'tokenizer.ggml.eos_token_id': tokens.indexOf('<end_of_utterance>'),
    'tokenizer.ggml.add_bos_token': false,
    'tokenizer.chat_template': CHAT_TEMPLATE,
  };
}

export function visionMetadata({ vision_config: vision, text_config, scale_factor }: Config): Metadata {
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
