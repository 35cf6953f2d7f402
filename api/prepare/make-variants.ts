import { messageOf } from '../../lib/core/failure';
import { InputError } from '../../lib/core/input-error';
import type { Variant } from '../../lib/core/manifest';
import type { Needs, Options, Stated } from '../../lib/core/method';
import { MIN_CHOICES, type Question } from '../../lib/core/question';
import type { Given, Role } from '../../lib/core/tools';
import type { Dataset } from '../../lib/datasets/read-questions';
import { checkRole, type ModelRoles } from '../settings/model-roles';
import type { ChosenMethod } from './choose-methods';
import { promptsOf } from './prompt-files';
import { checkNames, entriesFor, type OptionValues, type Setting, sweep } from './sweep';

export interface VariantOptions {
  set?: OptionValues;
  /** Template files by prompt name. */
  prompts?: Readonly<Record<string, string>>;
  videos?: string;
  captions?: string;
}

export type Letters = Partial<Record<Role, number>>;

type Candidate = ChosenMethod & Setting & { stated: Stated };

export interface Variants {
  variants: Variant[];
  given: Given;
  /** How many letters' log-probabilities each role must return, for these questions. */
  lettersFor(questions: readonly Question[]): Letters;
}

/** Makes a variant for each method and setting, and checks that the run has the data and models that it needs. */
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
  const settings = chosen.flatMap((each): Candidate[] => {
    const stated = {
      options: entriesFor(each.method, each.method.options, set).map(([name]) => name),
      prompts: entriesFor(each.method, each.method.prompts, prompts).map(([name]) => name),
    };
    return sweep(each.method, set, dataset.benchmark).map((setting) => ({ ...each, ...setting, stated }));
  });

  // The roles that a method needs depend on what the models can do, which is known only once the roles are resolved.
  // So the first pass assumes that the models can do everything, and the second uses what they really can.
  const assumed = {
    videos: Boolean(options.videos),
    captions: Boolean(options.captions),
    frameEmbeddings: true,
    rawLogits: true,
    bundled: modelRoles.bundled(),
  };
  const assumedNeeds = settings.map((setting) => resolveSetting(setting, assumed).needs);
  if (assumedNeeds.some(({ comparesTexts }) => comparesTexts)) modelRoles.useSentenceEncoder();
  const roles = assumedNeeds.flatMap((needs) => rolesOf(needs, assumed));
  modelRoles.use(roles);
  const given: Given = {
    ...assumed,
    frameEmbeddings: roles.includes('embedder') && Boolean((await modelRoles.endpoint('embedder')).embedsFrames),
    rawLogits: roles.includes('vision') && Boolean((await modelRoles.endpoint('vision')).identity.rawLogits),
  };

  const variants: Variant[] = [];
  const allNeeds: Needs[] = [];
  for (const setting of settings) {
    const { options: resolved, needs } = resolveSetting(setting, given);
    const readsCaptions = Boolean(needs.captions && given.captions);
    const makesCaptions = Boolean(needs.captions && !given.captions);
    const readsVideos = Boolean(needs.videos) || makesCaptions;
    if (readsVideos && !given.videos) throw new InputError(missingVideosMessage(setting, resolved, needs));
    allNeeds.push(needs);
    variants.push({
      name: setting.name,
      method: setting.method.name,
      code: setting.own?.hash,
      options: resolved,
      prompts: await promptsOf(setting.method, prompts),
      roles: rolesOf(needs, given),
      departures: needs.departures?.length ? needs.departures : undefined,
      readsCaptions,
      readsVideos,
      examples: exampleIds(setting.name, needs.examples ?? 0, dataset, given),
    });
  }
  return { variants, given, lettersFor: (questions) => lettersOf(allNeeds, questions) };
}

function rolesOf({ captions, roles, weighs = [] }: Needs, given: Given): Role[] {
  return [...new Set<Role>([...(captions && !given.captions ? ['captioner' as const] : []), ...roles, ...weighs])];
}

function lettersOf(allNeeds: Needs[], questions: readonly Question[]): Letters {
  const choices = questions.reduce((most, question) => Math.max(most, question.choices.length), MIN_CHOICES);
  const most: Letters = {};
  for (const { weighs = [], letters } of allNeeds) {
    for (const role of weighs) {
      // By default one letter is spare, because a method may add a choice such as "No Answer".
      const wanted = letters?.[role] ?? choices + 1;
      most[role] = Math.max(most[role] ?? 0, wanted === 'choices' ? choices : wanted);
    }
  }
  return most;
}

function resolveSetting(
  { method, options: chosen, stated }: Candidate,
  given: Given,
): { options: Options; needs: Needs } {
  try {
    const options = method.settle?.(chosen, given, stated) ?? chosen;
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

function missingVideosMessage({ name, method }: ChosenMethod & Setting, options: Options, needs: Needs): string {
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
