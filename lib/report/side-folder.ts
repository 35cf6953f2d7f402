import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { digest } from '../store/digest';

const OWN_FILE = /^[0-9a-f]{32}\.(js|jpg|mp4)$/;

/** The folder beside a page, which holds what the page loads on demand. */
export class SideFolder {
  /** Relative to the page. */
  readonly address: string;
  private readonly path: string;
  private readonly names = new Set<string>();

  constructor(page: string) {
    const { dir, name } = parse(page);
    this.path = join(dir, `${name}-files`);
    this.address = encodeURIComponent(`${name}-files`);
  }

  /** Returns the file's name. What has the same `identity` is written once. */
  async add(identity: string, extension: 'js' | 'jpg' | 'mp4', content: string | Buffer): Promise<string> {
    const name = `${digest(identity)}.${extension}`;
    if (this.names.has(name)) return name;
    this.names.add(name);
    await mkdir(this.path, { recursive: true });
    await writeFile(join(this.path, name), content);
    return name;
  }

  /** Removes what an earlier report left here, and nothing that the user put here. */
  async removeStale(): Promise<void> {
    const present = await readdir(this.path).catch(() => []);
    const stale = present.filter((name) => OWN_FILE.test(name) && !this.names.has(name));
    await Promise.all(stale.map((name) => rm(join(this.path, name))));
  }
}
