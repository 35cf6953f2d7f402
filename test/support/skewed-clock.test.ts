import { execFileSync } from 'node:child_process';
import { useLab } from './lab';
import { skewedClock } from './skewed-clock';

const lab = useLab();

test("a skewed clock moves a process's present, and no date that is given", () => {
  const aheadMs = 3_600_000;
  const code = 'console.log(JSON.stringify([Date.now(), new Date().getTime(), new Date(5).getTime()]))';
  const env = { ...process.env, ...skewedClock(lab, aheadMs) };
  const before = Date.now();
  const [now, constructed, given] = JSON.parse(execFileSync(process.execPath, ['-e', code], { env }).toString());
  for (const time of [now, constructed]) {
    expect(time - aheadMs).toBeGreaterThanOrEqual(before);
    expect(time - aheadMs).toBeLessThanOrEqual(Date.now());
  }
  expect(given).toBe(5);
});
