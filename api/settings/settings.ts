import { chmodSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { normalLocation } from '../../lib/store/open-store';
import type { Config } from './config-file';

export const VERSION: string = require('#package.json').version;

/** Where vidqa keeps things. Every library call takes these. */
export interface Place {
  /** Default: `VIDQA_HOME`, else `.vidqa`. */
  home?: string;
  /** A folder or `s3://bucket/prefix`. Default: the run's own, else the settings file's, else `store` in the home. */
  store?: string;
  /** The settings file. Default: `VIDQA_CONFIG`, else `vidqa.yaml` where there is one. */
  config?: string;
  /** Called with each warning, and with each line of progress while programs and models are installed. */
  notify?: (line: string) => void;
}

export interface Settings {
  home: string;
  store: string;
  config: Config;
  configFile?: string;
  notify: (line: string) => void;
}

export function homeOf({ home }: Place): string {
  return resolve(home ?? (process.env.VIDQA_HOME || '.vidqa'));
}

export async function readSettings(place: Place): Promise<Settings> {
  const home = homeOf(place);
  const named = place.config ?? (process.env.VIDQA_CONFIG || ['vidqa.yaml', 'vidqa.yml'].find(existsSync));
  const configFile = named && resolve(named);
  const config = configFile ? await (await import('./config-file.js')).readConfig(configFile) : {};
  const configured = configFile && config.store && normalLocation(config.store, dirname(configFile));
  const store = place.store ? normalLocation(place.store) : configured || join(home, 'store');
  return { home, store, config, configFile, notify: place.notify ?? (() => {}) };
}

/**
 * Makes an empty home private. A folder with other content keeps its permissions: vidqa sets those of its own files.
 */
export function makeHome(home: string): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (readdirSync(home).length === 0) chmodSync(home, 0o700);
}
