import {
  EVERYTHING,
  ellipse,
  type Picture,
  type Point,
  polygon,
  radialGradient,
  rectangle,
  underWave,
  verticalGradient,
  WIDTH,
} from './picture';

/** Draws a whole frame, at a progress from 0 to 1. */
export type Scene = (picture: Picture, progress: number) => void;

export const SCENES: Scene[] = [rollingBall, moonlitHouse, sailingBoat];

function rollingBall(picture: Picture, progress: number): void {
  picture.fill(EVERYTHING, verticalGradient(0, 0x2f8fe8, 240, 0xc4e9ff));
  cloud(picture, [110 + 24 * progress, 78], 1);
  cloud(picture, [380 + 14 * progress, 58], 0.7);
  picture.fill(underWave(216, 14, 520, 250), 0x8ad16b);
  picture.fill(underWave(240, 8, 700, 40), verticalGradient(230, 0x5cbd45, 384, 0x2a8a2e));
  for (let blade = 0; blade < 420; blade++) {
    const [x, depth] = [WIDTH * scatter(blade), scatter(blade + 1000)];
    const [y, height] = [258 + 130 * depth, 7 + 13 * depth];
    const tip: Point = [x + 8 * scatter(blade + 2000) - 3, y - height];
    picture.fill(polygon([x - 1.5, y], tip, [x + 1.5, y]), blade % 2 ? 0x237a29 : 0x7ad257, { opacity: 0.75 });
  }

  const [x, y, radius] = [95 + 322 * progress, 262, 62];
  picture.fill(ellipse([x + 10, y + radius - 3], 64, 13), 0x0d3d14, { opacity: 0.55, blur: 8 });
  picture.fill(ellipse([x, y], radius), radialGradient([x - 22, y - 26], 0xff4d40, 100, 0x9c0710));
  picture.fill(ellipse([x - 23, y - 28], 12, 10), 0xffffff, { opacity: 0.75, blur: 14 });
}

function moonlitHouse(picture: Picture, progress: number): void {
  picture.fill(EVERYTHING, verticalGradient(0, 0x050a26, 310, 0x243b7a));
  for (let star = 0; star < 90; star++) {
    const place: Point = [WIDTH * scatter(star), 270 * scatter(star + 1000)];
    const opacity = 0.75 + 0.25 * Math.sin(14 * progress + star);
    picture.fill(ellipse(place, 0.8 + 1.3 * scatter(star + 2000) ** 2), 0xffffff, { opacity });
  }
  const [x, y] = [372 + 10 * progress, 124 - 34 * progress];
  picture.fill(ellipse([x, y], 66), 0xaebfff, { opacity: 0.35, blur: 60 });
  picture.fill(ellipse([x, y], 54), radialGradient([x - 14, y - 14], 0xfffef2, 80, 0xe6e0bc));
  for (const [right, down, radius] of [
    [-20, -16, 11],
    [16, 12, 14],
    [-14, 26, 7],
    [20, -26, 6],
  ] as const) {
    picture.fill(ellipse([x + right, y + down], radius), 0xb5b098, { opacity: 0.45, blur: 3 });
  }

  picture.fill(underWave(296, 14, 480, 20), 0x14284d);
  picture.fill(rectangle(188, 176, 20, 50), 0x53303c);
  picture.fill(rectangle(72, 240, 156, 100), 0x8c89a8);
  picture.fill(polygon([54, 244], [150, 166], [246, 244]), 0x6e3644);
  picture.fill(rectangle(135, 274, 30, 66), 0x3d2a30);
  for (const left of [87, 181]) {
    picture.fill(rectangle(left, 266, 32, 34), 0xffc94d, { opacity: 0.4, blur: 18 });
    for (const pane of [0, 1, 2, 3]) {
      picture.fill(rectangle(left + 17 * (pane % 2), 266 + 18 * (pane >> 1), 15, 16), 0xffdf70);
    }
  }
  for (const [trunk, size] of [
    [330, 0.8],
    [400, 1.1],
    [462, 0.9],
  ] as const) {
    for (const tier of [0, 1, 2]) {
      const [base, half] = [340 - 27 * tier * size, (34 - 7 * tier) * size];
      picture.fill(polygon([trunk - half, base], [trunk, base - 52 * size], [trunk + half, base]), 0x0a1f26);
    }
  }
  picture.fill(underWave(334, 4, 600, 300), verticalGradient(330, 0x0f2c30, 384, 0x06151c));
}

function sailingBoat(picture: Picture, progress: number): void {
  picture.fill(EVERYTHING, verticalGradient(0, 0x3d9be9, 240, 0xbfe4fa));
  picture.fill(ellipse([70, 66], 44), 0xfff3b0, { opacity: 0.6, blur: 40 });
  picture.fill(ellipse([70, 66], 31), 0xffdd3c);
  cloud(picture, [440 - 16 * progress, 74], 0.75);
  picture.fill(underWave(236, 1.5, 60, 40 * progress), verticalGradient(236, 0x2a93d5, 310, 0x1674bd));

  const [x, y, tilt] = [200 + 110 * progress, 272 + 3 * Math.sin(11 * progress), 0.04 * Math.sin(9 * progress)];
  const part = (...corners: Point[]) =>
    polygon(...corners.map(([right, down]): Point => [x + right - tilt * down, y + down + tilt * right]));
  picture.fill(part([-3, -216], [3, -216], [3, 0], [-3, 0]), 0x5b3a1e);
  picture.fill(part([-3, -216], [-3, -198], [-36, -207]), 0xf5a623);
  picture.fill(part([-7, -192], [-7, -16], [-104, -16]), verticalGradient(80, 0xffffff, 270, 0xedf1f5));
  picture.fill(part([7, -176], [100, -16], [7, -16]), verticalGradient(80, 0xffffff, 270, 0xf6efdc));
  picture.fill(part([-116, -2], [126, -2], [84, 48], [-92, 48]), verticalGradient(270, 0xa45f2b, 320, 0x5f3214));
  picture.fill(part([-119, -6], [131, -6], [123, 3], [-115, 3]), 0xf3e3c3);
  for (const right of [-50, 0, 50]) picture.fill(ellipse([x + right, y + 17 + tilt * right], 6), 0xf3e3c3);

  for (const [row, colour] of [0x1a7cc6, 0x126ab3, 0x0c579c].entries()) {
    const wave = (level: number) => underWave(level, 4 + row, 78 + 18 * row, (90 + 40 * row) * progress + 30 * row);
    picture.fill(wave(306 + 26 * row), 0xc9ecff);
    picture.fill(wave(308.5 + 26 * row), colour);
  }
}

function cloud(picture: Picture, [x, y]: Point, size: number): void {
  const shading = verticalGradient(y - 10 * size, 0xffffff, y + 26 * size, 0xe0eefb);
  for (const [right, down, radius] of [
    [-42, 7, 18],
    [-16, -7, 28],
    [18, -1, 24],
    [44, 9, 16],
  ] as const) {
    picture.fill(ellipse([x + right * size, y + down * size], radius * size), shading, { blur: 2 });
  }
  picture.fill(rectangle(x - 42 * size, y + 8 * size, 86 * size, 17 * size), shading, { blur: 2 });
}

/** A number from 0 to 1 that looks random, but is the same in every frame. */
function scatter(index: number): number {
  return Math.abs(Math.sin(index * index + 1) * 10_000) % 1;
}
