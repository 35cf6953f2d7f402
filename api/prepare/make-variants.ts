import { messageOf } from '../../lib/core/failure';
import { InputError } from '../../lib/core/input-error';
import type { Variant } from '../../lib/core/manifest';
import type { Needs, Options } from '../../lib/core/method';
import type { Given, Role } from '../../lib/core/tools';
import type { Dataset } from '../../lib/datasets/read-questions';
import { checkRole, type ModelRoles } from '../settings/model-roles';
import type { ChosenMethod } from './choose-methods';
import { promptsOf } from './prompt-files';
import { checkNames, type OptionValues, type Setting, sweep } from './sweep';

export interface VariantOptions {
  set?: OptionValues;
  /** Template files by prompt name. */
  prompts?: Readonly<Record<string, string>>;
  videos?: string;
  captions?: string;
}

export interface Variants {
  variants: Variant[];
  given: Given;
  /** The roles that must return log-probabilities. */
  weighs: Role[];
}

/** Every method under every setting, each checked against what the run has to offer. */
export async function makeVariants(
  chosen: ChosenMethod[],
  options: VariantOptions,
  dataset: Dataset,
  modelRoles: ModelRoles,
): Promise<Variants> {
  const { set = {}, prompts = {} } = options;
  const methods = chosen.map(({ method }) => method);
  checkNames(set, methods, 'options', '--set');
  checkNames(prompts, methods, 'prompts', '--prompt');
  const settings = chosen.flatMap((each) =>
    sweep(each.method, set, dataset.benchmark).map((setting) => ({ ...each, ...setting })),
  );

  // Which roles are needed and what their models can do depend on each other, so first assume the best of them.
  const hoped = {
    videos: Boolean(options.videos),
    captions: Boolean(options.captions),
    frameEmbeddings: true,
    rawLogits: true,
  };
  const roles = settings.flatMap((setting) => settle(setting, hoped).needs.roles);
  const given: Given = {
    ...hoped,
    frameEmbeddings: roles.includes('embedder') && Boolean((await modelRoles.endpoint('embedder')).embedsFrames),
    rawLogits: roles.includes('vision') && Boolean((await modelRoles.endpoint('vision')).identity.rawLogits),
  };

  const variants: Variant[] = [];
  const weighs = new Set<Role>();
  for (const setting of settings) {
    const { options: settled, needs } = settle(setting, given);
    const readsCaptions = Boolean(needs.captions && given.captions);
    const makesCaptions = Boolean(needs.captions && !given.captions);
    const readsVideos = Boolean(needs.videos) || makesCaptions;
    if (readsVideos && !given.videos) throw new InputError(lacksVideos(setting, settled, needs));
    for (const role of needs.weighs ?? []) weighs.add(role);
    variants.push({
      name: setting.name,
      method: setting.method.name,
      code: setting.own?.hash,
      options: settled,
      prompts: await promptsOf(setting.method, prompts),
      roles: [
        ...new Set<Role>([...(makesCaptions ? ['captioner' as const] : []), ...needs.roles, ...(needs.weighs ?? [])]),
      ],
      readsCaptions,
      readsVideos,
      examples: exampleIds(setting.name, needs.examples ?? 0, dataset, given),
    });
  }
  return { variants, given, weighs: [...weighs] };
}

function settle({ method, options: chosen }: ChosenMethod & Setting, given: Given): { options: Options; needs: Needs } {
  try {
    const options = method.settle?.(chosen, given) ?? chosen;
    const needs = method.needs(options, given);
    for (const role of needs.roles) checkRole(role, `${method.name}'s needs()`);
    return { options, needs };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `${method.name}'s needs() must return such as { roles: ['reasoner'] }, but: ${messageOf(error)}`,
    );
  }
}

function lacksVideos({ name, method }: ChosenMethod & Setting, options: Options, needs: Needs): string {
  if (!needs.videos)
    return `${name} needs captions. Give --videos DIR to make them, or ready-made ones with --captions FILE.`;
  const without = { videos: false, captions: true, frameEmbeddings: false, rawLogits: false };
  const ways = Object.entries(method.options ?? {}).flatMap(([option, { words = [] }]) =>
    words
      .filter((word) => !method.needs({ ...options, [option]: word }, without).videos)
      .map((word) => `--set ${option}=${word}`),
  );
  return `${name} looks at frames. Give --videos DIR${ways[0] ? `, or do without them: ${ways[0]}` : ''}.`;
}

function exampleIds(variant: string, count: number, { questions }: Dataset, given: Given): string[] {
  if (count === 0) return [];
  const labelled = questions.filter(({ label }) => label !== null);
  if (!given.captions || labelled.length < count) {
    throw new InputError(
      `${variant} shows ${count} solved questions, so it needs --captions and that many labelled questions.`,
    );
  }
  return labelled.slice(0, count).map(({ id }) => id);
}
