import { getHeapStatistics } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { type InstrumentedMethod, MethodGuard } from '../../lib/core/answering/method-guard';
import { messageOf } from '../../lib/core/failure';
import { InputError } from '../../lib/core/input-error';
import type { Method } from '../../lib/core/method';
import * as methodApi from '../../lib/core/method-api';

/** The guard stops loops sooner. This is for one native call that never returns. */
const LOAD_LIMIT_MS = 5000;

/** A user's method in this process, under the same guard as in a workflow. */
export interface GuardedMethod extends Method {
  /** Says that the method has been waiting for a step, whose time and memory are not its own. */
  rest(): void;
  wasStopped(): boolean;
}

export function isGuarded(method: Method): method is GuardedMethod {
  return 'wasStopped' in method;
}

/** Runs a method file's compiled code, for checks and plans. */
export async function evaluateMethod(code: string, path: string): Promise<GuardedMethod> {
  const { instrumentMethod } = await import('../../workers/instrument-method.js');
  const instrumented = instrumentMethod(code);
  let { guard, method } = load(instrumented, path);

  function afresh<T>(work: () => T): T {
    // A stopped method stays stopped, and may hold what it allocated.
    if (guard.failure) ({ guard, method } = load(instrumented, path));
    guard.rest();
    return work();
  }

  return {
    ...method,
    settle: (options, ...run) => afresh(() => method.settle?.(options, ...run) ?? options),
    needs: (...parameters) => afresh(() => method.needs(...parameters)),
    answer: (...parameters) => afresh(() => guard.answer(method, ...parameters)),
    rest: () => guard.rest(),
    wasStopped: () => guard.failure !== undefined,
  };
}

function load(instrumented: string, path: string): { guard: MethodGuard; method: Method } {
  const module = { exports: {} as InstrumentedMethod };
  let guard: MethodGuard;
  let method: Method | undefined;
  try {
    const globals = { module, require: () => methodApi, console, URL, TextEncoder, TextDecoder };
    runInNewContext(instrumented, globals, { filename: path });
    guard = new MethodGuard(module.exports, { now: Date.now, heap: getHeapStatistics });
    method = runInNewContext('guard.load()', { guard }, { timeout: LOAD_LIMIT_MS });
  } catch (error) {
    throw new InputError(`${path} failed as it loaded: ${messageOf(error)}`);
  }
  if (
    typeof method?.answer !== 'function' ||
    typeof method.needs !== 'function' ||
    !/^\w[\w.-]{0,39}$/.test(method.name ?? '')
  ) {
    throw new InputError(
      `${path} must end in "export default defineMethod({ name, needs, answer })", with a name such as my-method.`,
    );
  }
  return { guard, method };
}
