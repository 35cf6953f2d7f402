import { runInNewContext } from 'node:vm';
import { instrumentMethod } from '../../workers/instrument-method';

function load(code: string) {
  const [outer, module] = [{ exports: {} as any }, { exports: {} as any }];
  runInNewContext(instrumentMethod(code), { module: outer });
  outer.exports.load({ pass: (_, value) => value, callback: (argument) => argument }, module, module.exports);
  return module.exports;
}

test.each([
  ['let n = 0; a: for (const x of [1, 2]) for (;;) { n += x; continue a; } return n', 3],
  ['let n = 0; do n++; while (n < 3); if (n) while (n < 5) n++; else n = 0; return n', 5],
  ['return ((a) => (b) => ({ a, b }))(1)(2)', { a: 1, b: 2 }],
  ['return (function () { "use strict"; return this === undefined; })()', true],
  [
    'class A { #x = 2; get x() { return this.#x; } } class B extends A { constructor() { super(); } } return new B().x',
    2,
  ],
  ['return (async () => await await 4)()', 4],
  ['return new (await Array)(2).length + (await 2) ** 2', 6],
  ['return [1, 2].map(await ((x) => x + 1)).flatMap(...[(x) => [x]]).map((0, (x) => x * 2))', [4, 6]],
  ['async function* g() { yield 1; yield 2; } let n = 0; for await (const x of g()) n += x; return n', 3],
  ['function f() {} return [f(), /a/.test("a"), 1n < 2n, [, 1].length]', [undefined, true, true, 2]],
])('instrumenting keeps the meaning of %s', async (body, result) => {
  expect(await load(`#!/usr/bin/env node\nmodule.exports = async () => { ${body} }; // end`)()).toEqual(result);
});

test('stack traces keep their names and lines', () => {
  const slip = load('module.exports = function slip() {\n  for (;;)\n    return new Error().stack;\n};');
  expect(slip()).toMatch(/at slip \(.*:3:/);
});
