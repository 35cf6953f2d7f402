/** Paths of the two programs, version 5.1 or later. */
export interface FfmpegPrograms {
  ffmpeg: string;
  ffprobe: string;
}
