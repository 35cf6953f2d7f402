import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { buildGgufHeader, GGMLQuantizationType, type GGUFTypedMetadata, GGUFValueType } from '@huggingface/gguf';
import { BLOCK_VALUES, QUANTIZATIONS, type Quantization } from './quantize';
import type { Tensor } from './safetensors';

/** GGUF tells whole numbers from floats, and JavaScript does not: here a plain number is whole. */
type Value = string | boolean | number | { float: number } | string[] | { floats: number[] } | { integers: number[] };
export type Metadata = Record<string, Value>;

export interface StoredTensor extends Tensor {
  type: 'F32' | Quantization;
}

const ALIGNMENT = 32;
const VALUES_PER_READ = 2 ** 20;

/** Writes llama.cpp's model format, holding about a million values at a time. */
export async function writeGguf(file: string, metadata: Metadata, tensors: readonly StoredTensor[]): Promise<void> {
  async function* parts(): AsyncIterable<Uint8Array> {
    yield await header(metadata, tensors);
    for (const tensor of tensors) {
      const rows = product(tensor.shape.slice(0, -1));
      const step = Math.ceil(VALUES_PER_READ / product(tensor.shape.slice(-1)));
      for (let first = 0; first < rows; first += step) {
        const values = await tensor.readRows(first, Math.min(step, rows - first));
        yield tensor.type === 'F32' ? new Uint8Array(values.buffer) : QUANTIZATIONS[tensor.type].quantize(values);
      }
      yield new Uint8Array(padded(byteSize(tensor)) - byteSize(tensor));
    }
  }
  await pipeline(parts, createWriteStream(file, { flush: true }));
}

async function header(metadata: Metadata, tensors: readonly StoredTensor[]): Promise<Uint8Array> {
  let offset = 0;
  const index = new Blob(
    tensors.flatMap((tensor) => {
      const start = offset;
      offset += padded(byteSize(tensor));
      return [
        BigUint64Array.of(BigInt(Buffer.byteLength(tensor.name))),
        tensor.name,
        Uint32Array.of(tensor.shape.length),
        BigUint64Array.from(tensor.shape.toReversed(), BigInt),
        Uint32Array.of(GGMLQuantizationType[tensor.type]),
        BigUint64Array.of(BigInt(start)),
      ];
    }),
  );
  const typed = {
    version: { value: 3, type: GGUFValueType.UINT32 },
    tensor_count: { value: BigInt(tensors.length), type: GGUFValueType.UINT64 },
    ...Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key, withType(value)])),
  } as GGUFTypedMetadata;
  const blob = await buildGgufHeader(index, typed, { littleEndian: true, tensorInfoByteRange: [0, index.size] });
  return new Uint8Array(await blob.arrayBuffer());
}

function withType(value: Value): { value: unknown; type: GGUFValueType; subType?: GGUFValueType } {
  const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32 } = GGUFValueType;
  if (typeof value === 'string') return { value, type: STRING };
  if (typeof value === 'boolean') return { value, type: BOOL };
  if (typeof value === 'number') return { value, type: UINT32 };
  if (Array.isArray(value)) return { value, type: ARRAY, subType: STRING };
  if ('float' in value) return { value: value.float, type: FLOAT32 };
  if ('floats' in value) return { value: value.floats, type: ARRAY, subType: FLOAT32 };
  return { value: value.integers, type: ARRAY, subType: INT32 };
}

function byteSize({ name, shape, type }: StoredTensor): number {
  if (type === 'F32') return 4 * product(shape);
  if (product(shape.slice(-1)) % BLOCK_VALUES !== 0) throw new Error(`The rows of ${name} do not fill ${type} blocks.`);
  return (product(shape) / BLOCK_VALUES) * QUANTIZATIONS[type].blockBytes;
}

function padded(size: number): number {
  return Math.ceil(size / ALIGNMENT) * ALIGNMENT;
}

function product(sizes: readonly number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}
