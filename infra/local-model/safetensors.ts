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

/** Hands `use` the 32-bit tensors of a safetensors file, which stays open until it is done. */
export async function withSafetensors<T>(path: string, use: (tensors: Tensor[]) => Promise<T>): Promise<T> {
  const file = await open(path);
  try {
    const headerSize = Number((await readExactly(file, 0, 8)).readBigUInt64LE());
    const { __metadata__, ...entries } = JSON.parse((await readExactly(file, 8, headerSize)).toString());
    const tensors = Object.entries<Entry>(entries).map(([name, { dtype, shape, data_offsets }]): Tensor => {
      if (dtype !== 'F32') throw new Error(`${path}: ${name} is ${dtype}, and only F32 can be converted.`);
      const rowBytes = 4 * (shape.at(-1) ?? 1);
      const start = 8 + headerSize + data_offsets[0];
      const readRows = async (first: number, count: number): Promise<Float32Array> =>
        new Float32Array((await readExactly(file, start + first * rowBytes, count * rowBytes)).buffer);
      return { name, shape, readRows };
    });
    return await use(tensors);
  } finally {
    await file.close();
  }
}

async function readExactly(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  if (bytesRead < length) throw new Error('The safetensors file is cut short.');
  return buffer;
}
