const STEPS_BACK = [0, 3, 15, 90];
/** Nearer to the start than this, a seek saves nothing. */
const MIN_SEEK = 1;

/**
 * Where to start decoding to reach a timestamp, best first. A seek can land past its target (MPEG streams have no
 * index), so each point lies further back, and the last is the start of the file, with no seek.
 */
export function seekPoints(target: number, origin: number): { seek?: number; lead: number }[] {
  const seeks = STEPS_BACK.map((lead) => ({ seek: target - lead, lead }));
  return [...seeks.filter(({ seek }) => seek - origin >= MIN_SEEK), { lead: target - origin }];
}
