import { type ClusterStep, MISSING, type NearestStep, type OrMissing } from '../core/steps';
import type { Cluster, Match, Vector } from '../core/tools';
import { digest } from '../store/digest';
import { type Reply, vectorOf } from './reply';
import { clusterVectors, nearestVector } from './vectors';

type Replies = ReadonlyMap<string, Reply>;

export function clusterStored({ jobs, seed }: ClusterStep, replies: Replies): OrMissing<Cluster[][]> {
  if (!jobs.every(({ vectors }) => vectors.every((key) => replies.has(key)))) return MISSING;
  const number = Number.parseInt(digest(seed).slice(0, 7), 16);
  return jobs.map(({ vectors, k, algorithm }) => clusterVectors(numbersOf(vectors, replies), k, algorithm, number));
}

export function nearestStored({ searches }: NearestStep, replies: Replies): OrMissing<Match[][]> {
  if (!searches.every(({ to, among }) => [...to, ...among].every((key) => replies.has(key)))) return MISSING;
  return searches.map(({ to, among }) => {
    const candidates = numbersOf(among, replies);
    return numbersOf(to, replies).map((vector) => nearestVector(vector, candidates));
  });
}

function numbersOf(vectors: Vector[], replies: Replies): Float32Array[] {
  return vectors.map((key) => vectorOf(replies.get(key) as Reply));
}
