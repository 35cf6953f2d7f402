import type { Command } from 'commander';
import type { Shown, ShownCall, ShownStage, ShownVariant } from '../../api/show';
import { evidenceLines } from '../../lib/core/evidence';
import { departureText } from '../../lib/core/manifest';
import { letterOf } from '../../lib/core/question';
import { optionsOf, placeFlags } from '../flags';
import { print } from '../output/print';

/** How many calls of each stage are printed without `--stage`. A stage may have hundreds. */
const SHOWN_CALLS = 2;

export function showCommand(program: Command): void {
  const command = program
    .command('show')
    .description("one question's stages, with the exact prompts and the raw replies")
    .argument('<name>')
    .argument('<question>', 'its id')
    .option('--variant <name>', 'one variant of a sweep')
    .option('--stage <name>', 'one stage, with all of its calls');
  placeFlags(command).action(async (name: string, question: string, flags) => {
    const { show } = await import('../../api/show.js');
    const most = flags.stage === undefined ? SHOWN_CALLS : Infinity;
    print(flags, await show(name, question, optionsOf(flags)), (shown) => shownText(shown, most));
  });
}

function shownText({ question, label, variants }: Shown, most: number): string {
  const head = [
    `Question ${question.id}, on video ${question.video}: ${question.question}`,
    ...question.choices.map((choice, index) => `  ${letterOf(index)}: ${choice}${index === label ? '  (right)' : ''}`),
  ];
  const parts = variants.flatMap((variant) => [
    variantText(variant),
    ...variant.stages.flatMap((stage) => stageTexts(stage, most)),
  ]);
  return [head.join('\n'), ...parts].join('\n\n');
}

function variantText({ name, departures, state, prediction, failure, evidence, link }: ShownVariant): string {
  const end = failure
    ? ` (${failure.cause}): ${failure.message}`
    : prediction === null
      ? ''
      : ` ${letterOf(prediction)}`;
  return [
    `== ${name}: ${state}${end}`,
    ...(departures.length > 0 ? [`It ${departureText(departures)}.`] : []),
    ...evidenceLines(evidence),
    ...(link ? [`Temporal UI: ${link}`] : []),
  ].join('\n');
}

function stageTexts({ stage, role, model, calls }: ShownStage, most: number): string[] {
  const texts = calls
    .slice(0, most)
    .map(
      (call, index) => `-- ${stage}, call ${index + 1} of ${calls.length}, to ${model} as ${role}\n${callText(call)}`,
    );
  if (calls.length > most) texts.push(`-- ${stage}: ${calls.length - most} more. To see them: --stage "${stage}"`);
  return texts;
}

function callText({ footage, attempts, failure }: ShownCall): string {
  // Each quoted line starts with a bar, so that a model's text cannot be mistaken for one of the headings.
  const quoted = (text: string): string[] => (text ? [text.replace(/^/gm, '  | ')] : []);
  return [
    ...footage.map((key) => `Shown: ${key}`),
    ...attempts.flatMap(({ prompt, reply }, index) => [
      index === 0 ? 'Prompt:' : `Prompt, attempt ${index + 1}:`,
      ...quoted(prompt),
      reply
        ? `Reply (${reply.input} tokens in, ${reply.output} out, ${reply.ms} ms${reply.finish ? `, ended by ${reply.finish}` : ''}):`
        : 'No reply is stored.',
      ...quoted(reply?.refusal ?? reply?.text ?? ''),
      ...(reply?.top ? [`First token: ${JSON.stringify(reply.top)}`] : []),
    ]),
    ...(failure ? [`Unusable: ${failure.cause}`] : []),
  ].join('\n');
}
