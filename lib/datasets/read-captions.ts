import type { CaptionTrack } from '../core/caption-track';
import { InputError } from '../core/input-error';
import { captionSources } from './caption-sources';
import { Faults, lookalikes, quote, quoteSome } from './faults';
import { matchNames } from './match-names';
import { REMARKS, type Remark, trackOf } from './track-of';

/** Ready-made captions of the wanted videos. Videos that have none are absent. `rate` is captions a second. */
export async function readCaptions(
  path: string,
  { rate = 1, videos }: { rate?: number; videos: readonly string[] },
): Promise<{ tracks: Map<string, CaptionTrack>; warnings: string[] }> {
  if (!(rate > 0 && Number.isFinite(rate))) {
    throw new InputError(`--caption-rate is ${rate}. Give the number of captions a second, such as 1 or 0.5.`);
  }
  const sources = await captionSources(path);
  const faults = new Faults();
  const tracks = new Map<string, CaptionTrack>();
  const remarks = new Map<Remark, string[]>();
  const matches = matchNames(videos, sources, ({ name }) => name);
  for (const [video, found] of matches) {
    const exact = found.filter(({ name }) => name === video);
    const [source, rival] = exact.length > 0 ? exact : found;
    if (!source) continue;
    if (rival) {
      faults.add(`The video ${quote(video)} has captions twice: in ${source.place} and in ${rival.place}. Keep one.`);
      continue;
    }
    const value = await source.load().catch((error: unknown) => faults.keep(error));
    if (value === undefined) continue;
    const { track, remark } = faults.attempt(() => trackOf(value, rate, source.place)) ?? {};
    if (track) tracks.set(video, track);
    if (remark && !remarks.get(remark)?.push(video)) remarks.set(remark, [video]);
  }
  faults.throwIfAny();

  const warnings = [...remarks].map(
    ([remark, names]) => `${path}: ${names.length} video(s) (${quoteSome(names)}) ${REMARKS[remark]}.`,
  );
  const alike = lookalikes(sources.map(({ name }) => name));
  if (alike) warnings.push(`${path} has names that look alike but count as different videos: ${alike}.`);
  if (matches.size === 0 && videos.length > 0) {
    const names = quoteSome(sources.map(({ name }) => name)) || 'nothing';
    warnings.push(`${path} has none of the videos, such as ${quote(videos[0] ?? '')}. It has captions for ${names}.`);
  }
  return { tracks, warnings };
}
