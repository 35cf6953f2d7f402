import { seededRandom } from '../../test/support/scripted-server/hash';

const VICTIMS = ['worker', 'worker', 'cli', 'temporal', 's3'] as const;
const SPELLS = ['down', 'daily cap', 'empty account'] as const;
const USUAL_KILLS_PER_ROUND = 5;
/** Each round waits for the run to recover, which may take half a minute. More kills make longer rounds instead. */
const MOST_ROUNDS = 12;
/** A restarted SeaweedFS takes no write for 15 s. Past this many of its turns, a worker is killed in its place. */
const MOST_S3_KILLS = 12;

export type Victim = (typeof VICTIMS)[number];

/** Kills in quick succession, and then a spell of trouble at the model's server. The run recovers after each. */
export interface Round {
  /** `draw`, from 0 to 1, picks the worker, and how long a server stays away. */
  kills: { victim: Victim; draw: number }[];
  spell: { mode: (typeof SPELLS)[number]; draw: number };
}

/** Every kind of kill in fixed shares, in an order that the seed decides. */
export function schedule(seed: number, kills: number): Round[] {
  const random = seededRandom(seed);
  const inTurn = <T>(kinds: readonly T[], length: number): T[] =>
    Array.from({ length }, (_, index) => kinds[index % kinds.length] as T);
  const shuffled = inTurn(VICTIMS, kills)
    .map((victim, index) => (victim === 's3' && index >= MOST_S3_KILLS * VICTIMS.length ? 'worker' : victim))
    .map((victim) => ({ kill: { victim, draw: random() }, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ kill }) => kill);
  const rounds = Math.min(MOST_ROUNDS, Math.max(SPELLS.length, Math.ceil(kills / USUAL_KILLS_PER_ROUND)));
  return inTurn(SPELLS, rounds).map((mode, round) => ({
    kills: shuffled.filter((_, index) => index % rounds === round),
    spell: { mode, draw: random() },
  }));
}
