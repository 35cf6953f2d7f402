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

export function nearestStored({ jobs }: NearestStep, replies: Replies): OrMissing<Match[]> {
  if (!jobs.every(({ to, among }) => [to, ...among].every((key) => replies.has(key)))) return MISSING;
  return jobs.map(({ to, among }) => nearestVector(vectorOf(replies.get(to) as Reply), numbersOf(among, replies)));
}

function numbersOf(vectors: Vector[], replies: Replies): Float32Array[] {
  return vectors.map((key) => vectorOf(replies.get(key) as Reply));
}
