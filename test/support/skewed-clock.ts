import type { Lab } from './lab';

/**
 * The environment for a command whose clock is ahead by this much, or behind. Only JavaScript's `Date` moves: a
 * Temporal server that the command starts, and the native core of the Temporal SDK, keep the true time.
 */
export function skewedClock(lab: Lab, aheadMs: number): { NODE_OPTIONS: string } {
  const preload = lab.write(`clock${aheadMs}.cjs`, `(${shiftDate})(${aheadMs});\n`);
  return { NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(preload)}` };
}

/** Its text is the preload, so it may use nothing from this file. */
function shiftDate(aheadMs: number): void {
  const trueNow = Date.now;
  Date.now = () => trueNow() + aheadMs;
  globalThis.Date = new Proxy(Date, {
    construct(target, args, newTarget) {
      return Reflect.construct(target, args.length > 0 ? args : [target.now()], newTarget);
    },
    apply(target) {
      return new target(target.now()).toString();
    },
  });
}
