import { pointOver } from "../test/oracle/grounds.js";

const { cos, max, min, PI, sin, tan } = Math;

/** Speeds are in samples a second, and clearances in samples. */
const COURSES = {
  "on foot": { speed: 1.5, clearance: 0.5, pitch: -0.05, glance: 1.2, glanceFrames: 440 },
  "in flight": { speed: 40, clearance: 30, pitch: -0.2, glance: 0.5, glanceFrames: 750 },
};
export const FLIGHTS = Object.keys(COURSES);

/** In samples. From 1025 a side up, every size is then flown over the very same ground. */
const WIDEST_CIRCUIT = 300;

/** The camera's `{ eye, target }` at 60 frames a second, on a circuit of the centre, looking from side to side. */
export function posesOf(ground, flight, frames) {
  const { speed, clearance, pitch, glance, glanceFrames } = COURSES[flight];
  const cell = ground.width / (ground.columns - 1);
  const centre = (ground.columns - 1) / 2;
  const radius = min(0.6 * centre, WIDEST_CIRCUIT);
  const angleAt = (frame) => 1 + (speed * frame) / 60 / radius;
  const under = (frame) =>
    pointOver(ground, centre + radius * cos(angleAt(frame)), centre - radius * sin(angleAt(frame)));
  return Array.from({ length: frames }, (_, frame) => {
    const [x, height, z] = under(frame);
    let level = 0;
    for (let offset = -30; offset <= 30; offset++) level += under(frame + offset)[1] / 61;
    const y = max(level + clearance * cell, height + 0.3 * cell);
    const heading = angleAt(frame) + 0.75 * PI + glance * sin((2 * PI * frame) / glanceFrames);
    const reach = 100 * cell;
    return { eye: [x, y, z], target: [x + reach * cos(heading), y + reach * tan(pitch), z + reach * sin(heading)] };
  });
}

/** A flight whose first quarter warms up. Errors are measured at three `stops`, which are frame numbers. */
export function routeOf(ground, flight, timedFrames) {
  const warmFrames = Math.ceil(timedFrames / 4);
  const stops = [1, 2, 3].map((third) => warmFrames + Math.ceil((third * timedFrames) / 3) - 1);
  return { poses: posesOf(ground, flight, warmFrames + timedFrames), warmFrames, stops };
}
