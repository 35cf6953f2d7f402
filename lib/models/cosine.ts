export type Numbers = ArrayLike<number>;

export function cosine(a: Numbers, b: Numbers): number {
  if (a.length !== b.length) throw new RangeError(`Vectors of ${a.length} and ${b.length} numbers cannot be compared.`);
  let dot = 0;
  let squaresA = 0;
  let squaresB = 0;
  for (let axis = 0; axis < a.length; axis++) {
    const x = a[axis] as number;
    const y = b[axis] as number;
    dot += x * y;
    squaresA += x * x;
    squaresB += y * y;
  }
  return dot === 0 ? 0 : dot / Math.sqrt(squaresA * squaresB);
}
