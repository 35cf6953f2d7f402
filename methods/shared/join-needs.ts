import type { Needs } from '../../lib/core/method';

/** What a method needs whose parts need these. */
export function joinNeeds(...parts: Needs[]): Needs {
  return {
    roles: [...new Set(parts.flatMap(({ roles }) => roles))],
    captions: parts.some(({ captions }) => captions),
    videos: parts.some(({ videos }) => videos),
    weighs: parts.flatMap(({ weighs = [] }) => weighs),
    letters: Object.assign({}, ...parts.map(({ letters }) => letters)),
    comparesTexts: parts.some(({ comparesTexts }) => comparesTexts),
    departures: [...new Set(parts.flatMap(({ departures = [] }) => departures))],
  };
}
