import type { Method } from '../method';
import type { Tools } from '../tools';
import { OverLimit } from './allowance';

/** Well under the time after which the SDK ends workflow code, which takes the process with it. */
const MAX_BUSY_MS = 3000;
const MB = 2 ** 20;
const MAX_GROWTH = 512 * MB;
/** Many questions share a heap. Once it is this full, a question may add only a little. */
const FULL_HEAP = 0.75;
const MAX_GROWTH_WHEN_FULL = 32 * MB;
/** Reading the clock on every pass would slow a tight loop tenfold. A site that is passed this often is a fast one. */
const FIRST_PASSES = 256;
const LATER_STRIDE = 32;
/** As arguments, these take 128 kB of stack. */
const STACK_PROBE: readonly number[] = new Array(16_384).fill(0);

/** What instrumented code calls. */
interface Hooks {
  pass<T>(site: number, value?: T): T | undefined;
  callback(argument: unknown): unknown;
}

/** A user's method file, as `instrumentMethod` leaves it. */
export interface InstrumentedMethod {
  sites: number;
  load(hooks: Hooks, module: { exports: object }, exports: object): void;
}

/** The real clock, and V8's `getHeapStatistics`. */
export interface Gauges {
  now(): number;
  heap(): { used_heap_size: number; external_memory: number; heap_size_limit: number };
}

/**
 * Loads a user's method, and stops it once it has computed too long without a rest, or has taken too much memory or
 * stack. From then on all its loops and functions throw, so catching the error does not keep it going.
 */
export class MethodGuard {
  failure: Error | undefined;
  private readonly passes: Uint32Array;
  private busy: { since: number; checkedAt: number; bytes: number } | undefined;
  private growth = 0;
  private onStop: ((failure: Error) => void) | undefined;

  constructor(
    private readonly code: InstrumentedMethod,
    private readonly gauges: Gauges,
  ) {
    this.passes = new Uint32Array(code.sites);
  }

  /** Runs the file, and gives its default export. */
  load(): Method | undefined {
    const module = { exports: {} as { default?: Method } };
    const hooks: Hooks = {
      pass: (site, value) => {
        if (this.failure) throw this.failure;
        const count = ++(this.passes[site] as number);
        if (count <= FIRST_PASSES || count % LATER_STRIDE === 0) this.check();
        return value;
      },
      callback: (argument) => this.interruptible(argument),
    };
    this.code.load(hooks, module, module.exports);
    return module.exports.default;
  }

  /** The loaded method's answer, unless the guard stops any part of it first. */
  answer(method: Method, ...[question, tools, options]: Parameters<Method['answer']>): ReturnType<Method['answer']> {
    this.growth = 0;
    return new Promise((resolve, reject) => {
      this.onStop = reject;
      Promise.resolve(method.answer(question, this.watched(tools), options)).then(resolve, reject);
    });
  }

  /** Says that the method is waiting. Until its next pass, time and memory are someone else's. */
  rest(): void {
    if (this.busy) this.measureGrowth(this.busy);
    this.busy = undefined;
    this.passes.fill(0);
  }

  private check(): void {
    const now = this.gauges.now();
    this.busy ??= { since: now, checkedAt: -1, bytes: bytesIn(this.gauges.heap()) };
    if (now === this.busy.checkedAt) return;
    this.busy.checkedAt = now;
    if (now - this.busy.since > MAX_BUSY_MS) {
      this.stop(new Error(`The method computed for over ${MAX_BUSY_MS / 1000} s without waiting for a step.`));
    }
    const isHeapFull = this.measureGrowth(this.busy);
    if (this.growth > (isHeapFull ? MAX_GROWTH_WHEN_FULL : MAX_GROWTH)) {
      this.stop(new Error(`The method took too much memory: ${Math.round(this.growth / MB)} MB.`));
    }
    try {
      // An overflow inside one of Node's promise hooks would end the process, so it has to happen here first.
      Reflect.apply(() => {}, undefined, STACK_PROBE);
    } catch (overflow) {
      this.stop(overflow as Error);
    }
  }

  /** Tells whether the heap is nearly full. */
  private measureGrowth(busy: { bytes: number }): boolean {
    const heap = this.gauges.heap();
    // Collecting the garbage of others earns no credit.
    this.growth = Math.max(0, this.growth + bytesIn(heap) - busy.bytes);
    busy.bytes = bytesIn(heap);
    return heap.used_heap_size > FULL_HEAP * heap.heap_size_limit;
  }

  private stop(failure: Error): never {
    this.failure ??= failure;
    this.onStop?.(this.failure);
    throw this.failure;
  }

  /** An async function turns the failure into a rejected promise, which would not end the `map` that calls it. */
  private interruptible(argument: unknown): unknown {
    if (typeof argument !== 'function' || argument.constructor?.name !== 'AsyncFunction') return argument;
    return new Proxy(argument, {
      apply: (target, self, parameters) => {
        if (this.failure) throw this.failure;
        const promise: Promise<unknown> = Reflect.apply(target, self, parameters);
        // The `map` will throw, so nothing else will ever wait for this one.
        if (this.failure) promise.catch(() => {});
        return promise;
      },
    });
  }

  /** Tools that stop the method as soon as it has asked for too much, and never return to a stopped method. */
  private watched(tools: Tools): Tools {
    const watch =
      (verb: (...parameters: unknown[]) => Promise<unknown>) =>
      (...parameters: unknown[]): unknown => {
        try {
          return verb(...parameters).then(
            (value) => (this.failure ? never() : value),
            (error: unknown) => (this.failure ? never() : Promise.reject(error)),
          );
        } catch (error) {
          if (error instanceof OverLimit) this.stop(error);
          throw error;
        }
      };
    const entries = Object.entries(tools).map(([name, tool]) => [
      name,
      typeof tool === 'function' ? watch(tool) : tool,
    ]);
    return Object.fromEntries(entries) as Tools;
  }
}

function never(): Promise<never> {
  return new Promise(() => {});
}

function bytesIn(heap: ReturnType<Gauges['heap']>): number {
  return heap.used_heap_size + heap.external_memory;
}
