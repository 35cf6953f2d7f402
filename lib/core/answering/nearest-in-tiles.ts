import type { NearestSearch } from '../steps';
import type { Match, NearestJob, Vector } from '../tools';
import { inParts } from './in-parts';

/** About a second of arithmetic on vectors of 3,072 numbers. */
const PAIRS_PER_STEP = 200_000;
/** Square tiles compare the most pairs for the handles that they put in the history. */
const TILE_AMONG = 500;
const TILE_TO = 2000;

/** Some of the jobs that share a list, against the part of that list that starts at `offset`. */
interface Tile {
  jobs: number[];
  offset: number;
  search: NearestSearch;
}

/** Answers jobs through steps in which many vectors share one list, however long the list and however many they are. */
export async function nearestInTiles(
  jobs: NearestJob[],
  common: unknown,
  take: (searches: NearestSearch[]) => Promise<Match[][]>,
): Promise<Match[]> {
  const tiles = [...jobsByList(jobs)].flatMap(([among, sharing]) => tilesOf(jobs, sharing, among));
  const searches = tiles.map(({ search }) => search);
  const found = await inParts(searches, common, take, ({ to, among }) => (to.length * among.length) / PAIRS_PER_STEP);

  const best: Match[] = [];
  for (const [tile, { jobs: sharing, offset }] of tiles.entries()) {
    for (const [at, job] of sharing.entries()) {
      const { index, similarity } = (found[tile] as Match[])[at] as Match;
      if (!best[job] || similarity > best[job].similarity) best[job] = { index: offset + index, similarity };
    }
  }
  return best;
}

/** The indices of the jobs that have each distinct list. */
function jobsByList(jobs: NearestJob[]): Map<Vector[], number[]> {
  const byContent = new Map<string, number[]>();
  const byIdentity = new Map<Vector[], number[]>();
  const lists = new Map<Vector[], number[]>();
  for (const [job, { among }] of jobs.entries()) {
    const sharing = byIdentity.get(among) ?? byContent.get(among.join()) ?? [];
    if (sharing.length === 0) {
      byContent.set(among.join(), sharing);
      lists.set(among, sharing);
    }
    byIdentity.set(among, sharing);
    sharing.push(job);
  }
  return lists;
}

function tilesOf(jobs: NearestJob[], sharing: number[], list: Vector[]): Tile[] {
  if (list.length === 0) throw new RangeError('There are no vectors to find the nearest among.');
  const tiles: Tile[] = [];
  for (let offset = 0; offset < list.length; offset += TILE_AMONG) {
    const among = list.slice(offset, offset + TILE_AMONG);
    const height = Math.min(TILE_TO, Math.floor(PAIRS_PER_STEP / among.length));
    for (let at = 0; at < sharing.length; at += height) {
      const part = sharing.slice(at, at + height);
      tiles.push({ jobs: part, offset, search: { to: part.map((job) => (jobs[job] as NearestJob).to), among } });
    }
  }
  return tiles;
}
