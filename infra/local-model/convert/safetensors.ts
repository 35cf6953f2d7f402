import { type FileHandle, open } from 'node:fs/promises';

/** A tensor that is read a few rows at a time, so that a whole model is never in memory. */
export interface Tensor {
  name: string;
  /** Outermost dimension first. A row is the last dimension. */
  shape: readonly number[];
  readRows(first: number, count: number): Promise<Float32Array>;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const NUMBER_TYPES: Record<string, { bytes: number; decode(buffer: ArrayBufferLike): Float32Array }> = {
  F32: { bytes: 4, decode: (buffer) => new Float32Array(buffer) },
  BF16: { bytes: 2, decode: widenBfloat16 },
};

/** Hands `use` the tensors of a model's safetensors files, which stay open until it is done. */
export async function withSafetensors<T>(paths: readonly string[], use: (tensors: Tensor[]) => Promise<T>): Promise<T> {
  const files: FileHandle[] = [];
  try {
    const tensors: Tensor[] = [];
    for (const path of paths) {
      const file = await open(path);
      files.push(file);
      tensors.push(...(await tensorsOf(file, path)));
    }
    return await use(tensors);
  } finally {
    await Promise.all(files.map((file) => file.close()));
  }
}

async function tensorsOf(file: FileHandle, path: string): Promise<Tensor[]> {
  const headerSize = Number((await readExactly(file, 0, 8)).readBigUInt64LE());
  const { __metadata__, ...entries } = JSON.parse((await readExactly(file, 8, headerSize)).toString());
  return Object.entries<Entry>(entries).map(([name, { dtype, shape, data_offsets }]): Tensor => {
    const type = NUMBER_TYPES[dtype];
    if (!type) throw new Error(`${path}: ${name} is ${dtype}, and only F32 and BF16 can be converted.`);
    const rowBytes = type.bytes * (shape.at(-1) ?? 1);
    const start = 8 + headerSize + data_offsets[0];
    const readRows = async (first: number, count: number): Promise<Float32Array> =>
      type.decode((await readExactly(file, start + first * rowBytes, count * rowBytes)).buffer);
    return { name, shape, readRows };
  });
}

/** A bfloat16 is the upper half of a 32-bit float. */
function widenBfloat16(buffer: ArrayBufferLike): Float32Array {
  const halves = new Uint16Array(buffer);
  const whole = new Uint32Array(halves.length);
  for (let i = 0; i < halves.length; i++) whole[i] = (halves[i] as number) << 16;
  return new Float32Array(whole.buffer);
}

async function readExactly(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  if (bytesRead < length) throw new Error('The safetensors file is cut short.');
  return buffer;
}
