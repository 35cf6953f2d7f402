export const VIDEO_EXTENSION =
  /\.(mp4|m4v|mov|qt|mkv|webm|avi|wmv|asf|flv|f4v|mpe?g|m2v|ts|m2?ts|vob|ogv|3gp|3g2|mxf|y4m|gif)$/i;

/** Paths deeper than this are told apart by their last parts. */
const DEEPEST = 8;

/** What macOS leaves beside a file on other disks and in zips. */
export function isMacSidecar(path: string): boolean {
  return /(^|[\\/])(__MACOSX[\\/]|\._[^\\/]*$)/.test(path);
}

/**
 * For each video, the items of that name at any depth, with or without a video extension. Where the video's name has
 * folders or an extension, the items that share the most of them win. Videos without an item are absent.
 */
export function matchNames<T>(
  videos: Iterable<string>,
  items: readonly T[],
  pathOf: (item: T) => string,
): Map<string, T[]> {
  const wanted = new Map([...new Set(videos)].map((video) => [video, endingsOf(video)]));
  const byEnding = new Map<string, { names: Set<string>; items: T[] }>();
  for (const endings of wanted.values()) {
    for (const ending of endings) {
      const candidates = byEnding.get(ending) ?? { names: new Set(), items: [] };
      byEnding.set(ending, candidates);
      candidates.names.add(endings[0] ?? '');
    }
  }
  for (const item of items) for (const ending of endingsOf(pathOf(item))) byEnding.get(ending)?.items.push(item);

  const matches = new Map<string, T[]>();
  for (const [video, endings] of wanted) {
    // `cats/1` may be found as `1` elsewhere, unless `dogs/1` is wanted too.
    const found = endings
      .map((ending) => byEnding.get(ending))
      .find((candidates, index) => candidates?.items.length && (index === 0 || candidates.names.size === 1))?.items;
    if (!found) continue;
    const extension = VIDEO_EXTENSION.exec(video)?.[0].toLowerCase();
    const exact = extension ? found.filter((item) => pathOf(item).toLowerCase().endsWith(extension)) : [];
    matches.set(video, exact.length > 0 ? exact : found);
  }
  return matches;
}

/** `a/b/c.mp4` gives `a/b/c`, `b/c` and `c`. */
function endingsOf(path: string): string[] {
  const parts = path
    .normalize()
    .replace(VIDEO_EXTENSION, '')
    .split(/[\\/]/)
    .filter((part) => part !== '' && part !== '.')
    .slice(-DEEPEST);
  return parts.map((_part, index) => parts.slice(index).join('/'));
}
