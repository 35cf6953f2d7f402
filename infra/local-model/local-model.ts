import { InputError } from '../../lib/core/input-error';
import type { Notify } from '../notify';

export interface GgufFiles {
  /** The model's file or, for a model that is split into several, the first of them. */
  text: string;
  /** The projector of a model that takes pictures. */
  vision?: string;
}

/** A chat model that vidqa serves itself. */
export interface LocalModel {
  id: string;
  /** Stands for the weights and the prompt format. Replies are stored under it and the id. */
  revision: string;
  takesPictures: boolean;
  /** The cap on a reply where the method sets none. */
  maxTokens: number;
  /** How many requests it works on at once, and the tokens that each may have. */
  slots: number;
  contextTokens: number;
  /** Downloads its files where they are not on this machine yet. */
  fetch(notify: Notify): Promise<GgufFiles>;
}

/** A model was wanted for a role that looks at frames, and takes no pictures. */
export class NoProjector extends InputError {}
