import {
  type Claimed,
  LEASE_MS,
  type Lease,
  type LeaseRequest,
  type QuotaRequest,
  type RunGrant,
  type RunRequest,
} from '../lib/core/lease';
import { limitsInForce } from '../lib/core/model';
import { sumOf } from '../lib/core/statistics';

/** Where slots do not divide evenly, the spare ones move on this often, so that no worker is left out for good. */
const ROTATION_MS = 30_000;
/** Sums of many small prices may end a rounding error short of the budget. */
const DOLLAR_DUST = 1e-9;

/** The coordinator's whole state. Times are the Temporal server's. */
export interface LeaseTable {
  revision: number;
  /** Each worker's last request, raised to what it was granted. */
  holders: Record<string, LeaseRequest & { expiresAt: number }>;
  /** By run: the dollars on each meter, as reported in this revision. */
  spending: Record<string, { dollars: Record<string, number>; isComplete: boolean }>;
  notes: Record<string, { text: string; epoch: number; until: number }>;
}

export function newLeaseTable(now: number): LeaseTable {
  return { revision: now, holders: {}, spending: {}, notes: {} };
}

export function noteStoreChange(table: LeaseTable): void {
  table.revision++;
  table.spending = {};
}

/**
 * Grants a worker its equal part of each thing that it asks for, as far as the others do not hold it. A worker counts
 * as holding more than its part until a later request shows that it has let go, so two never use the same slot,
 * dollar or claim.
 */
export function grantLease(table: LeaseTable, request: LeaseRequest, now: number): Lease {
  const { holders } = table;
  const { worker, quotas, runs, claims } = request;
  const gone = Object.values(holders).filter((each) => each.expiresAt < now || request.exited?.includes(each.worker));
  for (const each of gone) delete holders[each.worker];
  // A worker that died may have spent more than it last reported, and only the store knows how much.
  if (gone.length > 0 || request.storeChanged) noteStoreChange(table);

  delete holders[worker];
  const others = Object.values(holders);
  const isIdle = [quotas, runs, claims].every((part) => Object.keys(part).length === 0);
  if (!isIdle) holders[worker] = { ...request, expiresAt: now + LEASE_MS };
  const lease: Lease = {
    revision: table.revision,
    workers: Object.keys(holders),
    queues: [...new Set(Object.values(holders).flatMap(({ queues }) => queues))],
    ...{ quotas: {}, runs: {}, claims: {}, isChanging: false },
  };

  for (const [key, own] of Object.entries(quotas)) {
    const rivals = others.flatMap((other) => (other.quotas[key] ? { ...other.quotas[key], worker: other.worker } : []));
    const place = rivals.filter((rival) => rival.worker < worker).length + Math.floor(now / ROTATION_MS);
    lease.quotas[key] = grantQuota(own, rivals, place, lease);
  }
  for (const run of Object.keys(runs)) lease.runs[run] = grantRun(table, request, run, now, lease);
  for (const [area, own] of Object.entries(claims)) {
    const rivals = others.flatMap((other) => (other.claims[area] ? [other.claims[area]] : []));
    const granted = grantClaims(own, rivals);
    lease.claims[area] = granted;
    lease.isChanging ||= granted !== 'all' && granted?.length !== own.length;
    if (own !== 'all') claims[area] = granted ?? [];
  }
  return lease;
}

function grantQuota(own: QuotaRequest, rivals: QuotaRequest[], place: number, lease: Lease): Lease['quotas'][string] {
  const all = [own, ...rivals];
  const whole = limitsInForce(
    all.flatMap(({ sources }) => sources),
    all.map(({ learned }) => learned),
  );
  const { concurrency } = whole;
  const dueSlots = Math.floor(concurrency / all.length) + (place % all.length < concurrency % all.length ? 1 : 0);
  const dueFraction = dueSlots === 0 ? 0 : 1 / Math.min(all.length, concurrency);
  const slots = Math.max(0, Math.min(dueSlots, concurrency - sumOf(rivals.map(({ held }) => held.slots))));
  const fraction = Math.max(0, Math.min(dueFraction, 1 - sumOf(rivals.map(({ held }) => held.fraction))));
  const { held } = own;
  own.held = { slots: Math.max(held.slots, slots), fraction: Math.max(held.fraction, fraction) };
  lease.isChanging ||= own.held.slots !== dueSlots || Math.abs(own.held.fraction - dueFraction) > 1e-6;
  return { slots, fraction, whole };
}

function grantRun(table: LeaseTable, request: LeaseRequest, run: string, now: number, lease: Lease): RunGrant {
  const own = request.runs[run] as RunRequest;
  const all = Object.values(table.holders).flatMap(({ worker, runs }) => (runs[run] ? { ...runs[run], worker } : []));
  if (own.note) table.notes[run] = { ...own.note, until: now + own.note.forMs };
  if ((table.notes[run]?.until ?? 0) <= now) delete table.notes[run];

  // A meter only rises within a revision, so the highest figure that anyone has reported for it is the latest.
  const spending = table.spending[run] ?? { dollars: {}, isComplete: false };
  table.spending[run] = spending;
  const read = own.meters?.revision === table.revision ? own.meters.dollars : undefined;
  own.meters = undefined;
  spending.isComplete ||= read !== undefined;
  const reports = [...Object.entries(read ?? {}), ...all.map(({ worker, spent }) => [worker, spent] as const)];
  for (const [meter, dollars] of reports) spending.dollars[meter] = Math.max(spending.dollars[meter] ?? 0, dollars);

  const { budget, spent } = own;
  const grant = { isDriven: all.some(({ drives }) => drives), note: table.notes[run], isBudgetSpent: false };
  if (!budget || !spending.isComplete) return { ...grant, cap: budget?.cap ?? 0, needsMeters: Boolean(budget) };

  // It is due an equal part of what is left, but gets no dollar that another worker may still spend.
  const left = budget.dollars - sumOf(Object.values(spending.dollars));
  const rivals = all.filter((each) => each.budget && each.worker !== request.worker);
  const reserved = sumOf(rivals.map((rival) => Math.max(0, (rival.budget?.cap ?? 0) - rival.spent)));
  const due = Math.max(0, left) / (rivals.length + 1);
  const cap = spent + Math.max(0, Math.min(due, left - reserved));
  budget.cap = Math.max(budget.cap, cap);
  // Parts drift as the workers spend at different speeds, which is no reason to hurry.
  lease.isChanging ||= budget.cap - spent > 1.5 * due || budget.cap - spent < due / 2;
  return { ...grant, cap, needsMeters: false, isBudgetSpent: left < DOLLAR_DUST };
}

function grantClaims(own: Claimed, rivals: Claimed[]): Claimed | undefined {
  if (rivals.length === 0) return 'all';
  if (own === 'all' || rivals.includes('all')) return undefined;
  const taken = new Set(rivals.flat());
  return own.filter((name) => !taken.has(name));
}
