const ITEM = /\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([\w.+-]+))\s*,?/gsy;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|(.))/gs;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

/** A list in one cell, as JSON, Python (`['a', "b's"]`) or NumPy (no commas) prints it. */
export function parseListLiteral(text: string): string[] | undefined {
  if (!text.startsWith('[') || !text.endsWith(']')) return undefined;
  const inside = text.slice(1, -1).trim();
  const items = [...inside.matchAll(ITEM)];
  if (items.reduce((length, [whole]) => length + whole.length, 0) < inside.length) return undefined;
  // `[red car, blue car]` must not become four choices.
  if (items.some(([, , , bare]) => bare !== undefined && !/^(-?[\d.]+|None|True|False|true|false)$/.test(bare))) {
    return undefined;
  }
  return items.map(([, single, double, bare]) => bare ?? withoutEscapes(single ?? double ?? ''));
}

function withoutEscapes(text: string): string {
  return text.replace(ESCAPE, (_whole, two?: string, four?: string, eight?: string, other: string = '') => {
    const code = two ?? four ?? eight;
    return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (ESCAPED[other] ?? other);
  });
}
