import { seededRandom } from '../../test/support/scripted-server/hash';

const VICTIMS = ['worker', 'worker', 'cli', 'temporal', 's3'] as const;
const SPELLS = ['down', 'daily cap', 'empty account'] as const;
const KILLS_PER_ROUND_OF_SPELLS = 15;

export type Victim = (typeof VICTIMS)[number];
/** `draw`, from 0 to 1, picks the worker, and how long a server stays away. */
export type Blow = { draw: number } & ({ kill: Victim } | { spell: (typeof SPELLS)[number] });

/** Every kind of blow in fixed shares, in an order that the seed decides. */
export function schedule(seed: number, kills: number): Blow[] {
  const random = seededRandom(seed);
  const inTurn = <T>(kinds: readonly T[], length: number): T[] =>
    Array.from({ length }, (_, index) => kinds[index % kinds.length] as T);
  return [
    ...inTurn(VICTIMS, kills).map((kill) => ({ kill })),
    ...inTurn(SPELLS, SPELLS.length * Math.ceil(kills / KILLS_PER_ROUND_OF_SPELLS)).map((spell) => ({ spell })),
  ]
    .map((blow) => ({ blow: { ...blow, draw: random() }, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ blow }) => blow);
}
