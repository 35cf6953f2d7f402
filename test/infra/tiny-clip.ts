import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A model with CLIP's files, inputs and outputs, and five token positions. Its embeddings are average colours. */
export function writeTinyClip(folder: string, runtime: string) {
  // The ONNX file format, from a package that transformers.js brings along.
  const { onnx } = require(join(runtime, 'node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js'));

  const { FLOAT, INT64 } = onnx.TensorProto.DataType;
  const value = (name: string, elemType: number) => ({ name, type: { tensorType: { elemType } } });
  const mean = (input: string, output: string, axes: number[]) => ({
    opType: 'ReduceMean',
    input: [input],
    output: [output],
    attribute: [
      { name: 'axes', type: onnx.AttributeProto.AttributeType.INTS, ints: axes },
      { name: 'keepdims', type: onnx.AttributeProto.AttributeType.INT, i: 0 },
    ],
  });
  const encode = (graph: object) =>
    onnx.ModelProto.encode({
      irVersion: 8,
      opsetImport: [{ version: 13 }],
      graph: { name: 'tiny', ...graph },
    }).finish();

  const colours = { '[CLS]': [0, 0, 0], '[SEP]': [0, 1, 0], '[UNK]': [0, 0, 0], red: [1, 0, 0], blue: [0, 0, 1] };
  const vocab = Object.fromEntries(Object.keys(colours).map((token, id) => [token, id]));
  const files = {
    'config.json': { model_type: 'clip', text_config: { max_position_embeddings: 5 }, vision_config: {} },
    'preprocessor_config.json': {
      image_processor_type: 'CLIPImageProcessor',
      do_resize: true,
      size: { width: 8, height: 8 },
    },
    'tokenizer_config.json': { tokenizer_class: 'CLIPTokenizer' },
    'tokenizer.json': {
      added_tokens: [],
      normalizer: null,
      decoder: null,
      pre_tokenizer: { type: 'WhitespaceSplit' },
      post_processor: { type: 'BertProcessing', cls: ['[CLS]', 0], sep: ['[SEP]', 1] },
      model: { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##', vocab },
    },
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(content));

  mkdirSync(join(folder, 'onnx'));
  const text = {
    input: [value('input_ids', INT64)],
    output: [value('text_embeds', FLOAT)],
    initializer: [{ name: 'colours', dataType: FLOAT, dims: [5, 3], floatData: Object.values(colours).flat() }],
    node: [{ opType: 'Gather', input: ['colours', 'input_ids'], output: ['words'] }, mean('words', 'text_embeds', [1])],
  };
  const vision = {
    input: [value('pixel_values', FLOAT)],
    output: [value('image_embeds', FLOAT)],
    node: [mean('pixel_values', 'image_embeds', [2, 3])],
  };
  writeFileSync(join(folder, 'onnx', 'text_model.onnx'), encode(text));
  writeFileSync(join(folder, 'onnx', 'vision_model.onnx'), encode(vision));
}
