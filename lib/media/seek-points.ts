import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';

const STEPS_BACK = [0, 3, 15, 90];
/** Nearer to the start than this, a seek saves nothing. */
const MIN_SEEK = 1;
/** In an MPEG program stream (.mpg, .vob) most timestamps are inferred, and come out a few frames off after a seek. */
const PROGRAM_STREAM = Buffer.from([0x00, 0x00, 0x01, 0xba]);

/**
 * Where to start decoding to reach a timestamp, best first. A seek can land past its target (transport streams have no
 * index), so each point lies further back, and the last is the start of the file, with no seek.
 */
export async function seekPoints(
  file: string,
  target: number,
  origin: number,
): Promise<{ seek?: number; lead: number }[]> {
  const signature = await buffer(createReadStream(file, { end: PROGRAM_STREAM.length - 1 }));
  const seeks = signature.equals(PROGRAM_STREAM) ? [] : STEPS_BACK.map((lead) => ({ seek: target - lead, lead }));
  return [...seeks.filter(({ seek }) => seek - origin >= MIN_SEEK), { lead: target - origin }];
}
