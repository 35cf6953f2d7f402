// `npm start`: VideoEvent with the local models, on a short video that is drawn here.
import { join } from 'node:path';
import { report, run, show } from '../../api';
import { homeOf, makeHome } from '../../api/settings/settings';
import { escapeControls, notify } from '../../cli/output/print';
import { conclude, withProgress } from '../../cli/with-progress';
import { findProgram } from '../../infra/programs';
import { evidenceLines } from '../../lib/core/evidence';
import { messageOf } from '../../lib/core/failure';
import { makeSample, QUESTIONS, SAMPLE_OPTIONS } from './make-sample';

async function main(): Promise<void> {
  const home = homeOf({});
  makeHome(home);
  const sample = await makeSample(join(home, 'sample'), await findProgram('ffmpeg', notify));
  const status = await withProgress((supervision) =>
    run({ methods: 'videoevent', ...sample, set: SAMPLE_OPTIONS, model: 'local', notify, ...supervision }),
  );

  for (const { id, question, choices, answer } of status.state === 'completed' ? QUESTIONS : []) {
    const [shown] = (await show(status.name, id)).variants;
    const given = choices[shown?.prediction ?? -1] ?? 'none';
    const lines = [question, `Answer: ${given} (${given === answer ? 'right' : `the right one is: ${answer}`})`];
    console.log(escapeControls(`${[...lines, ...evidenceLines(shown?.evidence ?? {})].join('\n')}\n`));
  }
  conclude(status, {});
  const { file } = await report([status.name], { output: join(home, 'sample', 'report.html'), notify });
  console.log(`Report: ${file}\nTemporal and the models stay up for the next command. To stop them: npx vidqa down`);
}

main().catch((error: unknown) => {
  notify(`Error: ${messageOf(error)}`);
  process.exitCode = 1;
});
