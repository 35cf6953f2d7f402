import { headSizeOf, type TextConfig } from './gguf-metadata';
import type { Quantization } from './quantize';
import type { Tensor } from './safetensors';
import type { StoredTensor } from './write-gguf';

/** From the publisher's names to llama.cpp's, without `.weight` or `.bias`. N stands for a layer's number. */
const TEXT_NAMES: Record<string, string> = {
  lm_head: 'output',
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  'layers.N.input_layernorm': 'blk.N.attn_norm',
  'layers.N.self_attn.q_proj': 'blk.N.attn_q',
  'layers.N.self_attn.k_proj': 'blk.N.attn_k',
  'layers.N.self_attn.v_proj': 'blk.N.attn_v',
  'layers.N.self_attn.o_proj': 'blk.N.attn_output',
  'layers.N.post_attention_layernorm': 'blk.N.ffn_norm',
  'layers.N.mlp.gate_proj': 'blk.N.ffn_gate',
  'layers.N.mlp.up_proj': 'blk.N.ffn_up',
  'layers.N.mlp.down_proj': 'blk.N.ffn_down',
};
const VISION_NAMES: Record<string, string> = {
  'connector.modality_projection.proj': 'mm.model.fc',
  'vision_model.embeddings.patch_embedding': 'v.patch_embd',
  'vision_model.embeddings.position_embedding': 'v.position_embd',
  'vision_model.post_layernorm': 'v.post_ln',
  'vision_model.encoder.layers.N.layer_norm1': 'v.blk.N.ln1',
  'vision_model.encoder.layers.N.self_attn.q_proj': 'v.blk.N.attn_q',
  'vision_model.encoder.layers.N.self_attn.k_proj': 'v.blk.N.attn_k',
  'vision_model.encoder.layers.N.self_attn.v_proj': 'v.blk.N.attn_v',
  'vision_model.encoder.layers.N.self_attn.out_proj': 'v.blk.N.attn_out',
  'vision_model.encoder.layers.N.layer_norm2': 'v.blk.N.ln2',
  'vision_model.encoder.layers.N.mlp.fc1': 'v.blk.N.ffn_up',
  'vision_model.encoder.layers.N.mlp.fc2': 'v.blk.N.ffn_down',
};

/** A model's tensors as llama.cpp wants them: renamed, by file, and with the large matrices quantized. */
export function ggufTensors(
  tensors: readonly Tensor[],
  config: TextConfig,
  quantization: Quantization,
): Record<'text' | 'vision', StoredTensor[]> {
  const files = { text: [] as StoredTensor[], vision: [] as StoredTensor[] };
  for (const tensor of tensors) {
    const [, path = '', kind] = /^(?:model\.)?(?:text_model\.)?(.+)\.(weight|bias)$/.exec(tensor.name) ?? [];
    const layer = /\.\d+\./.exec(path)?.[0] ?? '';
    const pattern = path.replace(/\.\d+\./, '.N.');
    const target = TEXT_NAMES[pattern] ?? VISION_NAMES[pattern];
    if (!target) throw new Error(`The tensor ${tensor.name} has no place in a GGUF file.`);

    const rotated = target === 'blk.N.attn_q' || target === 'blk.N.attn_k';
    // Position embeddings are added, not multiplied, and llama.cpp adds only floats.
    const isMatrix = tensor.shape.length === 2 && target !== 'v.position_embd';
    // SmolLM3's token embeddings are also its output layer, where four bits would blur the tokens' probabilities.
    const matrixType = target === 'token_embd' ? 'Q8_0' : quantization;
    files[pattern in TEXT_NAMES ? 'text' : 'vision'].push({
      ...(rotated ? pairRotaryRows(tensor, headSizeOf(config)) : tensor),
      name: `${target.replace('.N.', layer)}.${kind}`,
      type: isMatrix ? matrixType : 'F32',
    });
  }
  return files;
}

/** The publisher rotates row i of a head with row i + half; llama.cpp rotates neighbours. So the halves interleave. */
function pairRotaryRows(tensor: Tensor, headSize: number): Tensor {
  const [rows = 0, width = 0] = tensor.shape;
  const readRows = async (first: number, count: number): Promise<Float32Array> => {
    const source = await tensor.readRows(0, rows);
    const paired = new Float32Array(count * width);
    for (let row = first; row < first + count; row++) {
      const place = row % headSize;
      const from = row - place + (place >> 1) + (place % 2) * (headSize / 2);
      paired.set(source.subarray(from * width, (from + 1) * width), (row - first) * width);
    }
    return paired;
  };
  return { ...tensor, readRows };
}
