import { setFloat16 } from '@petamoriken/float16';

export const Q8_BLOCK = { values: 32, bytes: 34 };

/** GGML's Q8_0: each 32 values become a half-precision scale and 32 signed bytes. */
export function quantizeQ8(values: Float32Array): Uint8Array {
  const { values: size, bytes } = Q8_BLOCK;
  const out = new Int8Array((values.length / size) * bytes);
  const scales = new DataView(out.buffer);
  for (let start = 0, at = 0; start < values.length; start += size, at += bytes) {
    let largest = 0;
    for (let i = 0; i < size; i++) {
      const magnitude = Math.abs(values[start + i] as number);
      if (magnitude > largest) largest = magnitude;
    }
    if (largest === 0) continue;
    setFloat16(scales, at, largest / 127, true);
    const steps = 127 / largest;
    for (let i = 0; i < size; i++) out[at + 2 + i] = Math.floor((values[start + i] as number) * steps + 0.5);
  }
  return new Uint8Array(out.buffer);
}
