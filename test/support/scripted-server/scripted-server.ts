import type { Script } from './script';
import type { Stats } from './stats';

export interface RecordedRequest {
  path: string;
  authorization?: string;
  body: any;
}

export interface ScriptedServer {
  /** Ends in /v1. */
  url: string;
  stats(): Promise<Stats>;
  /** Replaces the settings that `change` names. */
  configure(change: Script): Promise<void>;
  /** Forgets the stats, the recorded requests and the quota used. The script, files and batches stay. */
  reset(): Promise<void>;
  /** Every request to /v1 while `record` was on, in order of arrival. */
  requests(): Promise<RecordedRequest[]>;
  stop(): Promise<void>;
}
