import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { type ClusterStep, MISSING, type NearestStep, type OrMissing } from '../core/steps';
import type { Cluster, Match, Vector } from '../core/tools';
import { digest } from '../store/digest';
import { type Reply, vectorOf } from './reply';
import { clusterVectors, nearestVector } from './vectors';

type Replies = ReadonlyMap<string, Reply>;

/** Vectors times clusters times dimensions. More than this takes over about a second, and would hold up heartbeats. */
const HEAVY_WORK = 2e7;
const THREAD = `
  const { parentPort, workerData } = require('node:worker_threads');
  parentPort.postMessage(require(workerData.file).clusterVectors(...workerData.parameters));`;

type Clustering = Parameters<typeof clusterVectors>;

let lastThread: Promise<unknown> = Promise.resolve();

export async function clusterStored({ jobs, seed }: ClusterStep, replies: Replies): Promise<OrMissing<Cluster[][]>> {
  if (!jobs.every(({ vectors }) => vectors.every((key) => replies.has(key)))) return MISSING;
  const number = Number.parseInt(digest(seed).slice(0, 7), 16);
  const found: Cluster[][] = [];
  for (const { vectors, k, algorithm } of jobs) {
    const clustering = (): Clustering => [numbersOf(vectors, replies), k, algorithm, number];
    const dimensions = numbersOf(vectors.slice(0, 1), replies)[0]?.length ?? 0;
    const isHeavy = vectors.length * k * dimensions > HEAVY_WORK;
    found.push(isHeavy ? await inOwnThread(clustering) : clusterVectors(...clustering()));
  }
  return found;
}

/** One at a time, and decoded only at its turn, since an hour's vectors take tens of megabytes. */
function inOwnThread(clustering: () => Clustering): Promise<Cluster[]> {
  const result = lastThread.then(async () => {
    const workerData = { file: require.resolve('./vectors'), parameters: clustering() };
    const [clusters] = await once(new Worker(THREAD, { eval: true, workerData }), 'message');
    return clusters as Cluster[];
  });
  lastThread = result.catch(() => {});
  return result;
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
