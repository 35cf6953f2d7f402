import { InputError } from '../../lib/core/input-error';
import type { Method } from '../../lib/core/method';
import { BUILT_IN_METHODS } from '../../methods/built-in';
import type { OwnCode } from '../../workers/workflow-bundle';
import { nearestName } from '../settings/nearest-name';
import { loadOwnMethod } from './own-method';

export interface ChosenMethod {
  method: Method;
  own?: OwnCode;
}

/** Built-in methods by name, and users' own by path. */
export async function chooseMethods(given: string | readonly string[]): Promise<ChosenMethod[]> {
  const names = [...new Set((typeof given === 'string' ? given.split(',') : given).map((name) => name.trim()))].filter(
    Boolean,
  );
  if (names.length === 0)
    throw new InputError(`Name a method: ${Object.keys(BUILT_IN_METHODS).join(', ')}, or a file.`);
  const chosen = await Promise.all(names.map(chooseMethod));
  const twice = chosen.find(
    ({ method }, index) => chosen.findIndex((other) => other.method.name === method.name) < index,
  );
  if (twice) throw new InputError(`Two of the methods are called "${twice.method.name}". Give each its own name.`);
  return chosen;
}

async function chooseMethod(name: string): Promise<ChosenMethod> {
  if (/[\\/]|\.[cm]?[jt]s$/.test(name)) return loadOwnMethod(name);
  const method = Object.values(BUILT_IN_METHODS).find((builtIn) => builtIn.name === name.toLowerCase());
  if (method) return { method };
  throw new InputError(
    `There is no method "${name}". ${nearestName(name, Object.keys(BUILT_IN_METHODS))} For your own, give its file.`,
  );
}
