import { cosine } from './cosine';
import { type Reply, vectorOf } from './reply';

/** The digits past these are below a vector's own precision, and would only swell a question's history. */
const PRECISION = 1e6;

/** For each embedding after the first `queries`, its cosine similarity to each of those. */
export function similaritiesOf(embeddings: Reply[], queries: number): number[][] {
  const vectors = embeddings.map(vectorOf);
  const to = vectors.splice(0, queries);
  return vectors.map((vector) => to.map((query) => Math.round(cosine(vector, query) * PRECISION) / PRECISION));
}
