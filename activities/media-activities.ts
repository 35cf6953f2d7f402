import { availableParallelism } from 'node:os';
import type { ExtractStep, Origin, ProbeStep, Steps } from '../lib/core/steps';
import type { ProbedVideo } from '../lib/core/video';
import { MediaMaker } from '../lib/media/media-maker';
import type { FfmpegPrograms } from '../lib/media/programs';
import type { WorkerDeps } from '../lib/models/fleet/worker-deps';
import { Limiter } from '../lib/models/quota/limiter';
import { mediaPrefix, probeKey } from '../lib/store/media';
import { getRecord } from '../lib/store/records';
import { asActivity } from './as-activity';

export interface MediaActivities {
  activities: Pick<Steps, 'probe' | 'extract'>;
  close(): Promise<void>;
}

/** The steps of the media queue. Each video is probed once and each frame decoded once, whoever asks. */
export function mediaActivities(workerDeps: WorkerDeps, programs: FfmpegPrograms): MediaActivities {
  const { store, claims } = workerDeps;
  const maker = new MediaMaker(store, programs);
  const decoders = new Limiter();
  // Each ffmpeg has two threads. The earliest question goes first, so that its model has work soonest.
  decoders.allow({ concurrency: Math.max(2, availableParallelism() >> 1), rpm: Infinity, tpm: Infinity });

  async function inTurn<T>({ run, order }: Origin, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const applicant = { run, order, signal };
    signal.addEventListener('abort', () => decoders.dismiss(applicant), { once: true });
    await decoders.turn(applicant);
    return work().finally(() => decoders.release());
  }

  return {
    activities: {
      probe: asActivity(workerDeps, (step: ProbeStep, { stop: { signal } }) =>
        claims.alone(probeKey(step.source), signal, async () => {
          const stored = await getRecord<ProbedVideo>(store, probeKey(step.source));
          return stored ?? inTurn(step, signal, () => maker.probe(step.source, signal));
        }),
      ),

      extract: asActivity(workerDeps, async (step: ExtractStep, { stop: { signal } }) => {
        const first = await maker.survey(step);
        if (!first.lacking) return first.black;
        return claims.alone(mediaPrefix({ ...step.video, frameSize: step.frameSize }), signal, async () => {
          const { lacking, black } = await maker.survey(step);
          return lacking ? [...black, ...(await inTurn(step, signal, () => maker.make(lacking, signal)))] : black;
        });
      }),
    },
    close: () => maker.close(),
  };
}
