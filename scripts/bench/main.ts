import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { Argument, Command } from 'commander';
import { messageOf } from '../../lib/core/failure';
import { Bench } from './bench';
import { figureLine, type JudgedFigure, judge, type Part, rounded } from './figure';
import { commands } from './parts/commands';
import { coordination } from './parts/coordination';
import { engine } from './parts/engine';
import { frames } from './parts/frames';
import { latency } from './parts/latency';
import { oneCall } from './parts/one-call';
import { pack } from './parts/pack';
import { quota } from './parts/quota';
import { scale } from './parts/scale';
import { captioning, slots } from './parts/slots';
import { tenWorkers } from './parts/ten-workers';
import { throughput } from './parts/throughput';

const USUAL = { throughput, slots, captioning, frames, 'one-call': oneCall, latency, commands, pack, quota };
const PARTS = { ...USUAL, 'ten-workers': tenWorkers, coordination, scale, engine } satisfies Record<string, Part>;
type PartName = keyof typeof PARTS;

interface PartResult {
  figures: JudgedFigure[];
  seconds: number;
  /** Why it stopped. */
  error?: string;
}

async function runPart(bench: Bench, part: Part): Promise<PartResult> {
  const began = performance.now();
  const figures: JudgedFigure[] = [];
  let error: string | undefined;
  try {
    for await (const figure of part(bench)) {
      if (!Number.isFinite(figure.value ?? 0)) throw new Error(`"${figure.name}" came out as ${figure.value}.`);
      figures.push(judge(figure));
      console.log(figureLine(judge(figure)));
    }
  } catch (cause) {
    error = messageOf(cause);
    console.log(`  FAILED: ${error}`);
  }
  await bench.reset();
  return { figures, seconds: (performance.now() - began) / 1000, error };
}

async function main(names: PartName[], { quick = false, json }: { quick?: boolean; json?: string }): Promise<void> {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, Node ${process.version}`;
  console.log(machine);
  if (quick) console.log('These tiny sizes show that the parts work. Their figures say nothing about the targets.');

  const bench = await new Bench(quick).open();
  // Temporal runs in the background, and would outlive an interrupt.
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => void bench.close().finally(() => process.exit(130)));
  const parts: Record<string, PartResult> = {};
  try {
    for (const name of names) {
      console.log(`\n${name}`);
      parts[name] = await runPart(bench, PARTS[name]);
      if (json) writeFileSync(json, `${JSON.stringify({ machine, quick, parts }, null, 2)}\n`);
    }
  } finally {
    await bench.close();
  }

  const results = Object.values(parts);
  const count = (verdict: boolean): number =>
    results.flatMap(({ figures }) => figures).filter(({ met }) => met === verdict).length;
  const failed = results.filter(({ error }) => error).length;
  const minutes = rounded(process.uptime() / 60);
  console.log(`\nTargets met: ${count(true)}. Missed: ${count(false)}. Parts failed: ${failed}. Minutes: ${minutes}.`);
  process.exitCode = failed ? 1 : 0;
}

void new Command('npm run bench --')
  .description('Measures vidqa against its targets, on the files in VIDQA_DATA. Exits with 1 if a sanity check fails.')
  .addArgument(
    new Argument('[parts...]')
      .choices(Object.keys(PARTS))
      .default(Object.keys(USUAL), 'all but ten-workers, coordination, scale and engine'),
  )
  .option('--quick', 'tiny sizes, to see that the parts work')
  .option('--json <file>', 'also write the figures here')
  .action(main)
  .parseAsync();
