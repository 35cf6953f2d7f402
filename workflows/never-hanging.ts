import { condition } from '@temporalio/workflow';
import type { Method } from '../lib/core/method';

const IDLE_SECONDS = 10;

/**
 * Fails a method that waits for something other than a step, such as a promise that nothing resolves. Conditions are
 * looked at only once all code has come to rest, so a method that behaves never starts the timer.
 */
export function neverHanging(method: Method, isIdle: () => boolean): Method {
  return {
    ...method,
    async answer(...parameters) {
      let ended = false;
      const watch = async (): Promise<never> => {
        do await condition(() => !ended && isIdle());
        while (await condition(() => ended || !isIdle(), IDLE_SECONDS * 1000));
        throw new Error(`The method has waited ${IDLE_SECONDS} s for something that is not one of its tools.`);
      };
      try {
        return await Promise.race([method.answer(...parameters), watch()]);
      } finally {
        ended = true;
      }
    },
  };
}
