import { setImmediate as tick } from 'node:timers/promises';
import { Lockstep } from '../../../infra/local-model/text-server/lockstep';

test('replies go on together, in the order of their slots, and one that ends holds up none', async () => {
  const lockstep = new Lockstep();
  const released: number[] = [];
  const ask = async (...slots: number[]) => {
    for (const slot of slots) void lockstep.next(slot).then(() => released.push(slot));
    await tick();
    return released.splice(0);
  };
  expect(await ask(2)).toEqual([2]);
  expect(await ask(3, 0)).toEqual([]);
  expect(await ask(2)).toEqual([0, 2, 3]);
  expect(await ask(3, 0)).toEqual([]);
  lockstep.leave(2);
  expect(await ask()).toEqual([0, 3]);
});
