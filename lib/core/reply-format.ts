/**
 * `required` (the default): a reply without it is unusable, and is asked for again.
 * `optional`: returned where it is there. `ignored`: the prompt asks for it, but nothing reads it.
 */
export type Need = 'required' | 'optional' | 'ignored';

export type Field = { need?: Need } & (
  | { kind: 'choice' }
  | { kind: 'text' /** Bounds constrained decoding only. */; maxWords?: number }
  | { kind: 'integer'; min: number; max: number }
  | { kind: 'integers'; count: number; min: number; max: number }
);

/**
 * A reply of labelled lines, `label: value`, in this order. It is data, so that the step that calls the model can
 * constrain the reply, check it, ask again and return the values alone. A `choice` is read as a 0-based index into
 * the question's choices.
 */
export type ReplyFormat = Readonly<Record<string, Field>>;

export type FieldValue = number | string | number[];

type ValueOf<F extends Field> = F extends { kind: 'text' }
  ? string
  : F extends { kind: 'integers' }
    ? number[]
    : number;

export type Parsed<R extends ReplyFormat> = {
  [Label in keyof R]: R[Label] extends { need: 'optional' | 'ignored' }
    ? ValueOf<R[Label]> | undefined
    : ValueOf<R[Label]>;
};
