import { type AnyNode, parse } from 'acorn';

const CALLBACK = '__vidqa_callback';
const PASS = '__vidqa_pass';
/** These loop natively, and go on past an async callback that has thrown. */
const NATIVE_LOOPS = new Set(['map', 'flatMap', 'forEach', 'from']);

type Insertion = [position: number, text: string];

/**
 * Turns a method's compiled code into a CommonJS module that exports an `InstrumentedMethod`. It reports to a guard in
 * every loop, in every function and after every `await`. No line moves, so stack traces keep their line numbers.
 */
export function instrumentMethod(code: string): string {
  const insertions: Insertion[] = [];
  let sites = 0;

  function visit(node: AnyNode): void {
    for (const child of Object.values(node).flat().filter(isNode)) {
      const [before, after] = wrapping(child, node, () => sites++) ?? [];
      if (before) insertions.push([child.start, before]);
      const top = topOfFunction(child, node);
      if (top !== undefined) insertions.push([top, `${PASS}(${sites++});`]);
      // An arrow's body or a callback may be an await too, so this goes inside the other wrapping.
      if (child.type === 'AwaitExpression') insertions.push([child.start, `${PASS}(${sites++}, `]);
      visit(child);
      if (child.type === 'AwaitExpression') insertions.push([child.end, ')']);
      if (after) insertions.push([child.end, after]);
    }
  }

  const source = code.replace(/^#!/, '//');
  visit(parse(source, { ecmaVersion: 'latest' }));
  insertions.sort(([a], [b]) => a - b);
  const pieces = insertions.map(([position, text], at) => source.slice(insertions[at - 1]?.[0] ?? 0, position) + text);
  const body = pieces.join('') + source.slice(insertions.at(-1)?.[0] ?? 0);
  const parameters = `{ pass: ${PASS}, callback: ${CALLBACK} }, module, exports`;
  return `module.exports = { sites: ${sites}, load(${parameters}) { (() => {${body}\n})(); } };`;
}

/** The texts to put before and after a child. */
function wrapping(child: AnyNode, parent: AnyNode, newSite: () => number): [string, string] | undefined {
  switch (parent.type) {
    case 'ForStatement':
    case 'ForInStatement':
    case 'ForOfStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return child === parent.body ? [`{${PASS}(${newSite()});`, '}'] : undefined;
    case 'ArrowFunctionExpression':
      return child === parent.body && parent.expression ? [`(${PASS}(${newSite()}), `, ')'] : undefined;
    case 'CallExpression': {
      const { callee } = parent;
      const name = callee.type === 'MemberExpression' && callee.property.type === 'Identifier' && callee.property.name;
      const mayBeCallback = name && NATIVE_LOOPS.has(name) && child !== callee && child.type !== 'SpreadElement';
      return mayBeCallback ? [`${CALLBACK}((`, '))'] : undefined;
    }
    default:
      return undefined;
  }
}

/** Where a function's first statement can go, if the child is its body: after any "use strict". */
function topOfFunction(child: AnyNode, parent: AnyNode): number | undefined {
  if (child.type !== 'BlockStatement' || !('params' in parent)) return undefined;
  return child.body.findLast((statement) => 'directive' in statement && statement.directive)?.end ?? child.start + 1;
}

function isNode(value: unknown): value is AnyNode {
  return typeof (value as Partial<AnyNode> | null)?.type === 'string';
}
