export const WIDTH = 512;
export const HEIGHT = 384;

export type Point = readonly [x: number, y: number];

/** A bounding box, and a point's distance from the outline: negative inside. */
export interface Shape {
  box: readonly [left: number, top: number, right: number, bottom: number];
  distance(x: number, y: number): number;
}

/** A colour as 0xRRGGBB, or one for each point. */
export type Paint = number | ((x: number, y: number) => number);

/** One frame of RGB pixels. */
export class Picture {
  readonly pixels = Buffer.alloc(WIDTH * HEIGHT * 3);

  /** The edge fades over `blur` pixels; one is enough to smooth it. */
  fill({ box, distance }: Shape, paint: Paint, { opacity = 1, blur = 1 } = {}): void {
    const [left, right] = [Math.max(0, Math.floor(box[0] - blur)), Math.min(WIDTH, box[2] + blur)];
    const [top, bottom] = [Math.max(0, Math.floor(box[1] - blur)), Math.min(HEIGHT, box[3] + blur)];
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        const cover = opacity * clamp(0.5 - distance(x, y) / blur);
        if (cover === 0) continue;
        const offset = (y * WIDTH + x) * 3;
        const colour = typeof paint === 'number' ? paint : paint(x, y);
        const blended = cover === 1 ? colour : mix(this.pixels.readUIntBE(offset, 3), colour, cover);
        this.pixels.writeUIntBE(blended, offset, 3);
      }
    }
  }
}

export const EVERYTHING: Shape = { box: [0, 0, WIDTH, HEIGHT], distance: () => -Infinity };

export function ellipse([centreX, centreY]: Point, radiusX: number, radiusY = radiusX): Shape {
  return {
    box: [centreX - radiusX, centreY - radiusY, centreX + radiusX, centreY + radiusY],
    distance: (x, y) => (length((x - centreX) / radiusX, (y - centreY) / radiusY) - 1) * Math.min(radiusX, radiusY),
  };
}

/** Convex, with its corners in clockwise order. */
export function polygon(...corners: Point[]): Shape {
  const [xs, ys] = [corners.map(([x]) => x), corners.map(([, y]) => y)];
  const edges = corners.map(([fromX, fromY], index) => {
    const [toX, toY] = corners[(index + 1) % corners.length] ?? [fromX, fromY];
    const size = length(toX - fromX, toY - fromY);
    return (x: number, y: number) => ((x - fromX) * (toY - fromY) - (y - fromY) * (toX - fromX)) / size;
  });
  return {
    box: [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)],
    distance: (x, y) => edges.reduce((furthest, edge) => Math.max(furthest, edge(x, y)), -Infinity),
  };
}

export function rectangle(left: number, top: number, width: number, height: number): Shape {
  return polygon([left, top], [left + width, top], [left + width, top + height], [left, top + height]);
}

/** Everything under a sine wave: a hill, or the sea. */
export function underWave(level: number, height: number, wavelength: number, shift: number): Shape {
  const surface = Array.from({ length: WIDTH }, (_, x) => Math.sin((2 * Math.PI * (x + shift)) / wavelength));
  return { box: [0, level - height, WIDTH, HEIGHT], distance: (x, y) => level + height * (surface[x] ?? 0) - y };
}

export function verticalGradient(top: number, from: number, bottom: number, to: number): Paint {
  const rows = Array.from({ length: HEIGHT }, (_, y) => mix(from, to, clamp((y - top) / (bottom - top))));
  return (_, y) => rows[y] ?? to;
}

export function radialGradient([centreX, centreY]: Point, from: number, radius: number, to: number): Paint {
  return (x, y) => mix(from, to, clamp(length(x - centreX, y - centreY) / radius));
}

function mix(from: number, to: number, share: number): number {
  const channel = (shift: number) =>
    Math.round(((from >> shift) & 255) * (1 - share) + ((to >> shift) & 255) * share) << shift;
  return channel(16) | channel(8) | channel(0);
}

function clamp(value: number): number {
  return Math.max(0, Math.min(1, value));
}

function length(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}
