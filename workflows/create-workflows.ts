import { setWorkflowOptions } from '@temporalio/workflow';
import type { Method } from '../lib/core/method';
import { BUILT_IN_METHODS } from '../methods/built-in';
import { batches } from './batch-workflow';
import { coordinator } from './coordinator-workflow';
import { run } from './run-workflow';
import { createSampleWorkflow } from './sample-workflow';

/** What a workflow bundle exports. Users' own methods are keyed by the hash of their code. */
export function createWorkflows(own: Readonly<Record<string, Method>>): Record<string, unknown> {
  const question = createSampleWorkflow(({ method, code }) => {
    const found = code ? own[code] : BUILT_IN_METHODS[method];
    if (!found) throw new Error(`This worker's workflows do not have the method "${method}".`);
    return found;
  });
  // By default any error that is not Temporal's own is retried for ever.
  setWorkflowOptions({ failureExceptionTypes: [Error] }, question);
  return { run, question, batches, coordinator };
}
