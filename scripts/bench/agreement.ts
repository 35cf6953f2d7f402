export interface Agreement {
  /** The clips in both selections, over those in either. */
  jaccard: number;
  /** The share of clips that both select or both leave. */
  perClip: number;
}

function agreementAt(clips: number, a: number, b: number, shared: number): Agreement {
  const either = a + b - shared;
  return { jaccard: either === 0 ? 1 : shared / either, perClip: 1 - (either - shared) / clips };
}

const size = (selection: boolean[]): number => selection.filter(Boolean).length;

/** Each list says of every clip whether it is selected. */
export function agreement(a: boolean[], b: boolean[]): Agreement {
  return agreementAt(a.length, size(a), size(b), size(a.map((selected, clip) => selected && b[clip] === true)));
}

/** The mean over all selections of the same sizes: the number of shared clips is hypergeometric. */
export function chanceAgreement(a: boolean[], b: boolean[]): Agreement {
  const [clips, inA, inB] = [a.length, size(a), size(b)];
  const mean = { jaccard: 0, perClip: 0 };
  for (let shared = Math.max(0, inA + inB - clips); shared <= Math.min(inA, inB); shared++) {
    const chance = Math.exp(logChoose(inA, shared) + logChoose(clips - inA, inB - shared) - logChoose(clips, inB));
    const { jaccard, perClip } = agreementAt(clips, inA, inB, shared);
    mean.jaccard += chance * jaccard;
    mean.perClip += chance * perClip;
  }
  return mean;
}

function logChoose(n: number, k: number): number {
  let sum = 0;
  for (let taken = 1; taken <= k; taken++) sum += Math.log((n - k + taken) / taken);
  return sum;
}
