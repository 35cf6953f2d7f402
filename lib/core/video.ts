/** Where a question's video is. */
export interface VideoSource {
  /** An absolute path or an `s3://` URL. */
  location: string;
  bytes: number;
  /** Changes when the file does: its modification time. */
  stamp: string;
  /** The file holds the question's span alone, so `start` and `end` are not applied again. */
  alreadyCut?: boolean;
}

export interface VideoFacts {
  /** Seconds of picture that really decode. */
  duration: number;
  /** As displayed: after rotation and with square pixels. */
  width: number;
  height: number;
}

export interface ProbedVideo extends VideoFacts {
  /** A hash of the file's bytes. Frames, clips and captions are stored under it. */
  content: string;
}
