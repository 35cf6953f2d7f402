import { InputError } from '../../lib/core/input-error';
import type { Method, OptionSpec, Options, OptionValue } from '../../lib/core/method';
import type { Benchmark } from '../../lib/core/question';
import { nearestName } from '../settings/nearest-name';

const MOST_SETTINGS = 256;

/** Values by option. Several values make a sweep. `method.option` sets it for one method alone. */
export type OptionValues = Readonly<Record<string, OptionValue | readonly OptionValue[]>>;

export interface Setting {
  /** The method's name, then the options that the sweep varies. */
  name: string;
  options: Options;
}

/** The entries of `given` that name one of a method's `known` options or prompts, without any `method.` prefix. */
export function entriesFor<T>(
  { name }: Method,
  known: object | undefined,
  given: Readonly<Record<string, T>>,
): [string, T][] {
  return Object.keys(known ?? {}).flatMap((key): [string, T][] => {
    const written = [`${name}.${key}`, key].find((each) => Object.hasOwn(given, each));
    return written === undefined ? [] : [[key, given[written] as T]];
  });
}

/** Refuses a name that none of the methods has. */
export function checkNames(given: object, methods: Method[], kind: 'options' | 'prompts', flag: string): void {
  const plain = methods.flatMap((method) => Object.keys(method[kind] ?? {}));
  const qualified = methods.flatMap((method) => Object.keys(method[kind] ?? {}).map((key) => `${method.name}.${key}`));
  const unknown = Object.keys(given).filter((name) => !plain.includes(name) && !qualified.includes(name));
  if (unknown.length === 0) return;
  const owners = methods.map(({ name }) => name).join(', ');
  throw new InputError(
    unknown.map(
      (name) => `${flag} ${name}: not among the ${kind} of ${owners}. ${nearestName(name, [...new Set(plain)])}`,
    ),
  );
}

/** The cross product of the given values, over the method's defaults for the benchmark. */
export function sweep(method: Method, given: OptionValues, benchmark: Benchmark): Setting[] {
  const specs = method.options ?? {};
  const defaults = Object.entries(specs).map(([name, spec]) => [name, spec.on?.[benchmark] ?? spec.default]);
  let settings: Setting[] = [{ name: method.name, options: Object.fromEntries(defaults) }];
  for (const [option, written] of entriesFor(method, specs, given)) {
    const values = [
      ...new Set([written].flat().map((value) => optionValue(option, specs[option] as OptionSpec, value))),
    ];
    if (values.length === 0) throw new InputError(`--set ${option} has no value. Write --set ${option}=VALUE.`);
    if (settings.length * values.length > MOST_SETTINGS) {
      throw new InputError(
        `The sweep of ${method.name} has over ${MOST_SETTINGS} settings. Split it into several runs: they share replies.`,
      );
    }
    settings = settings.flatMap(({ name, options }) =>
      values.map((value) => ({
        name: values.length > 1 ? `${name},${option}=${value}` : name,
        options: { ...options, [option]: value },
      })),
    );
  }
  return settings;
}

function optionValue(option: string, spec: OptionSpec, written: OptionValue): OptionValue {
  const text = String(written).trim();
  const {
    min = -Infinity,
    max = Infinity,
    fractional = !Number.isInteger(spec.default) && typeof spec.default === 'number',
  } = spec;
  const takesNumbers = typeof spec.default === 'number' || spec.min !== undefined;
  const words = typeof spec.default === 'boolean' ? ['true', 'false'] : spec.words;
  const word = words?.find((each) => each.toLowerCase() === text.toLowerCase());
  if (word !== undefined) return typeof spec.default === 'boolean' ? word === 'true' : word;
  if (!words && !takesNumbers) return text;
  const number = text === '' ? Number.NaN : Number(text);
  if (
    takesNumbers &&
    Number.isFinite(number) &&
    number >= min &&
    number <= max &&
    (fractional || Number.isInteger(number))
  )
    return number;

  const range = `${min > -Infinity ? ` from ${min}` : ''}${max < Infinity ? ` to ${max}` : ''}`;
  const valid = [...(words ?? []), ...(takesNumbers ? [`a ${fractional ? '' : 'whole '}number${range}`] : [])];
  throw new InputError(`--set ${option}=${text}: it takes ${valid.join(' or ')}.`);
}
