import { condition, workflowInfo } from '@temporalio/workflow';
import { type Gauges, type InstrumentedMethod, MethodGuard } from '../lib/core/answering/method-guard';
import type { Method } from '../lib/core/method';

// Workflows have no gauge of memory. `URL` is the worker thread's own, so its `Function` reaches that thread's V8.
const heap: Gauges['heap'] = URL.constructor('return process.getBuiltinModule("node:v8").getHeapStatistics')();

/** A user's method under a guard. Each workflow calls this anew, so questions share neither the guard nor the file's state. */
export function guardedMethod(code: InstrumentedMethod): Method {
  const guard = new MethodGuard(code, { now: workflowInfo().unsafe.now, heap });
  const method = guard.load() as Method;
  guard.rest();
  return {
    ...method,
    answer(...parameters) {
      // Conditions are looked at whenever all code has come to rest. This one is never met.
      condition(() => {
        guard.rest();
        return false;
      }).catch(() => {});
      return guard.answer(method, ...parameters);
    },
  };
}
