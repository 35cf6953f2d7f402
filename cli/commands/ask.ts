import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import type { Asked, AskOptions } from '../../api/ask';
import { evidenceLines } from '../../lib/core/evidence';
import { departureText } from '../../lib/core/manifest';
import { letterOf } from '../../lib/core/question';
import { launchFlags, methodFlags, number, optionsOf, placeFlags } from '../flags';
import { EXIT, notify, print } from '../output/print';
import { usageText } from '../output/status-text';
import { withProgress } from '../with-progress';

export function askCommand(program: Command): void {
  const command = program
    .command('ask')
    .description('answer one question about one video, with the evidence')
    .argument('<video>')
    .argument('<question>')
    .requiredOption('--choice <text...>', 'a possible answer; give 2 to 25')
    .option('--method <method>', 'a name or a file (default: videoevent)')
    .option('--start <seconds>', 'where the part that the question is about starts', number)
    .option('--end <seconds>', 'where it ends', number)
    .option('--report <file>', 'write the evidence as an HTML page too')
    .option('--open', 'write that page, and open it in the browser');
  placeFlags(launchFlags(methodFlags(command))).action(async (video: string, question: string, flags) => {
    const { ask, ASKED_ID } = await import('../../api/ask.js');
    const options = { ...optionsOf<AskOptions>(flags), video, question, choices: flags.choice };
    const asked = await withProgress((supervision) => ask({ ...options, ...supervision }));
    print(flags, asked, askedText);
    if (asked.state !== 'answered') process.exitCode = asked.state === 'paused' ? EXIT.paused : EXIT.failedQuestions;
    if (asked.state === 'paused' || !(flags.report || flags.open)) return;

    const { report } = await import('../../api/report.js');
    const { file } = await report([asked.name], { ...options, output: flags.report, question: ASKED_ID });
    notify(`Evidence: ${pathToFileURL(file)}`);
    if (flags.open) await (await import('open')).default(file);
  });
}

function askedText({ name, reason, prediction, answer, failure, evidence, departures, usage, link }: Asked): string {
  const head =
    prediction !== null
      ? `Answer: ${letterOf(prediction)}: ${answer}`
      : failure
        ? `No answer (${failure.cause}): ${failure.message}\nTo ask again: vidqa retry ${name}`
        : `Paused. ${reason}\nThe same command goes on.`;
  return [
    head,
    ...evidenceLines(evidence),
    ...(departures.length > 0 ? [`The method ${departureText(departures)}.`] : []),
    `Spent: ${usageText(usage)}`,
    ...(link ? [`Temporal UI: ${link}`] : []),
  ].join('\n');
}
