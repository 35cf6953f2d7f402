/** Each call is answered by a run of `work` that starts after it. Runs never overlap, and callers that wait share one. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let previous: Promise<void> = Promise.resolve();
  let queued: Promise<void> | undefined;
  return () => {
    if (queued) return queued;
    queued = previous.then(() => {
      queued = undefined;
      return work();
    });
    previous = queued.catch(() => {});
    return queued;
  };
}
