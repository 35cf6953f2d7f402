import { findProgram } from '../../infra/programs';
import type { FfmpegPrograms } from '../../lib/media/programs';
import type { Settings } from './settings';

export async function findFfmpeg({ notify }: Settings): Promise<FfmpegPrograms> {
  return { ffmpeg: await findProgram('ffmpeg', notify), ffprobe: await findProgram('ffprobe', notify) };
}
