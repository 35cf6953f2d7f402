import { agnes } from 'ml-hclust';
import { kmeans } from 'ml-kmeans';
import type { Cluster, ClusterJob, Match } from '../core/tools';
import { cosine, type Numbers } from './cosine';

/**
 * The most points that an algorithm is fitted to; the others join the nearest centre. The library's Ward takes cubic
 * time, so an hour of frames would take minutes.
 */
const MOST_FITTED = { kmeans: 600, ward: 300 };
const MAX_ITERATIONS = 50;

/** At most `k` clusters by cosine distance, ordered by representative. Equal vectors stay together and count once. */
export function clusterVectors(
  vectors: Float32Array[],
  k: number,
  algorithm: ClusterJob['algorithm'],
  seed: number,
): Cluster[] {
  const units = vectors.map(unit);
  const keys = units.map(({ buffer }) => Buffer.from(buffer).toString('latin1'));
  const distinct = new Map(keys.map((key, index) => [key, units[index] as Float32Array]));
  const labels = labelsOf([...distinct.values()], k, algorithm, seed);
  const labelOf = new Map([...distinct.keys()].map((key, index) => [key, labels[index]]));

  return indicesByLabel(keys.map((key) => labelOf.get(key)))
    .map((members) => {
      const points = pick(units, members);
      return { members, representative: members[nearestVector(centreOf(points), points).index] as number };
    })
    .sort((a, b) => a.representative - b.representative);
}

/** The vector with the highest cosine similarity; the first on a tie. */
export function nearestVector(to: Float32Array, among: Float32Array[]): Match {
  if (among.length === 0) throw new RangeError('There are no vectors to find the nearest among.');
  let best: Match = { index: 0, similarity: -Infinity };
  for (const [index, vector] of among.entries()) {
    const similarity = cosine(to, vector);
    if (similarity > best.similarity) best = { index, similarity };
  }
  return best;
}

function labelsOf(points: Float32Array[], k: number, algorithm: ClusterJob['algorithm'], seed: number): number[] {
  if (k >= points.length) return points.map((_, index) => index);
  const count = Math.min(points.length, Math.max(MOST_FITTED[algorithm], k + 1));
  const sample = pick(
    points,
    Array.from({ length: count }, (_, index) => Math.floor((index * points.length) / count)),
  );
  const rows = sample.map((point) => Array.from(point));
  const labels = algorithm === 'kmeans' ? kmeansLabels(rows, k, seed) : wardLabels(rows, k);
  if (count === points.length) return labels;
  const centres = indicesByLabel(labels).map((members) => centreOf(pick(sample, members)));
  return points.map((point) => nearestVector(point, centres).index);
}

function kmeansLabels(rows: number[][], k: number, seed: number): number[] {
  const distanceFunction = (a: Numbers, b: Numbers): number => 1 - cosine(a, b);
  return kmeans(rows, k, { seed, distanceFunction, maxIterations: MAX_ITERATIONS }).clusters;
}

/** On unit vectors, Euclidean distance orders pairs as cosine distance does. */
function wardLabels(rows: number[][], k: number): number[] {
  const labels = rows.map(() => 0);
  const groups = agnes(rows, { method: 'ward2' }).group(k).children;
  for (const [label, group] of groups.entries()) for (const row of group.indices()) labels[row] = label;
  return labels;
}

function indicesByLabel(labels: unknown[]): number[][] {
  const groups = new Map<unknown, number[]>(labels.map((label) => [label, []]));
  for (const [index, label] of labels.entries()) groups.get(label)?.push(index);
  return [...groups.values()];
}

function pick(points: Float32Array[], indices: number[]): Float32Array[] {
  return indices.map((index) => points[index] as Float32Array);
}

/** Only its direction matters, so the sum will do. */
function centreOf(points: Float32Array[]): Float32Array {
  return points.reduce((sum, point) => sum.map((value, axis) => value + (point[axis] as number)));
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector) || 1;
  // Adding 0 turns -0 into 0, so that equal vectors have equal bytes.
  return Float32Array.from(vector, (value) => value / length + 0);
}
