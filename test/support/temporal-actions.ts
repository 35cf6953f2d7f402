import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOPBACK } from '../../infra/ports';
import type { Counts } from './store-proxy';

/** The server publishes its counters once a second. */
const PUBLISHED_MS = 1200;

/**
 * The actions since a home's dev server started, by kind, from the server's own `action` counter. It counts as Temporal
 * Cloud bills: starts, children twice, activity attempts, heartbeats, timers, signals, updates, queries, upserts, and
 * the local activities of one workflow task once.
 */
async function actionsSoFar(home: string): Promise<Counts> {
  const port = /Metrics:\s+http:\S+:(\d+)\/metrics/.exec(readFileSync(join(home, 'logs/temporal.log'), 'utf8'))?.[1];
  if (!port) throw new Error("Temporal's log names no metrics port.");
  await sleep(PUBLISHED_MS);
  const metrics = await (await fetch(`http://${LOOPBACK}:${port}/metrics`)).text();
  const counts: Counts = {};
  for (const [, type = '', value] of metrics.matchAll(
    /^action\{action_type="(.+?)",namespace="default".*\} (\S+)$/gm,
  )) {
    const kind = type.replace(/^(command|grpc|message)_|_Extra$/g, '');
    counts[kind] = (counts[kind] ?? 0) + Number(value);
  }
  return counts;
}

/** The actions that a home's dev server took during some work, by kind, and the time that they were counted over. */
export async function actionsDuring(
  home: string,
  work: () => Promise<unknown>,
): Promise<{ actions: Counts; seconds: number }> {
  const before = await actionsSoFar(home);
  const began = performance.now();
  await work();
  const after = await actionsSoFar(home);
  if (Object.keys(after).length === 0) throw new Error("Temporal's metrics have no action counter.");
  const added = Object.entries(after).map(([kind, count]) => [kind, count - (before[kind] ?? 0)] as const);
  return {
    actions: Object.fromEntries(added.filter(([, count]) => count > 0)),
    seconds: (performance.now() - began) / 1000,
  };
}
