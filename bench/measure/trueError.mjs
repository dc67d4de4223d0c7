// Compares triangles with the heights under them. Unlike the tests' judge it keeps no array, so any field fits.
const { abs, ceil, floor, hypot, max, min, round } = Math;

const ON_EDGE = 1e-6;

/** A triangle: each corner's column, row and height. */
const corners = new Float64Array(9);

function readCorners({ columns, rows, width, depth }, { positions, indices }, first) {
  for (let k = 0; k < 3; k++) {
    const at = 3 * indices[first + k];
    // Vertices lie on half samples, which 32-bit positions only come close to.
    corners[3 * k] = round(2 * (positions[at] / width + 0.5) * (columns - 1)) / 2;
    corners[3 * k + 1] = round(2 * (0.5 - positions[at + 2] / depth) * (rows - 1)) / 2;
    corners[3 * k + 2] = positions[at + 1];
  }
}

/** Tells `gauge` of each sample under the triangle (or cell's centre, with a `shift` of 0.5) that is off by more than it ignores. */
function scan({ heights, columns }, shift, gauge) {
  const [ax, ay, ah] = [corners[0] - shift, corners[1] - shift, corners[2]];
  const [ux, uy, uh] = [corners[3] - corners[0], corners[4] - corners[1], corners[5] - ah];
  const [vx, vy, vh] = [corners[6] - corners[0], corners[7] - corners[1], corners[8] - ah];
  const area = ux * vy - vx * uy;
  if (area === 0) return;
  const slopeX = (uh * vy - vh * uy) / area;
  const slopeY = (vh * ux - uh * vx) / area;
  const diagonal = shift > 0 ? columns + 1 : 0;
  for (let y = ceil(ay + min(0, uy, vy)), bottom = ay + max(0, uy, vy); y <= bottom; y++) {
    let left = Infinity;
    let right = -Infinity;
    for (let from = 0, to = 6; from < 9; to = from, from += 3) {
      const along = (y + shift - corners[from + 1]) / (corners[to + 1] - corners[from + 1]);
      if (!(along >= 0 && along <= 1)) continue;
      const crossing = corners[from] - shift + along * (corners[to] - corners[from]);
      left = min(left, crossing);
      right = max(right, crossing);
    }
    for (let x = ceil(left - ON_EDGE), last = floor(right + ON_EDGE); x <= last; x++) {
      const truth = (heights[y * columns + x] + heights[y * columns + x + diagonal]) / 2;
      const drawn = ah + slopeX * (x - ax) + slopeY * (y - ay);
      if (abs(drawn - truth) > gauge.ignored) gauge.note(x + shift, y + shift, truth, drawn);
    }
  }
}

function measure(ground, meshes, gauge, { atSamplesOnly = false, giveUpOver = Infinity } = {}) {
  for (const mesh of meshes) {
    for (let first = 0; first < mesh.indices.length && gauge.worst <= giveUpOver; first += 3) {
      if (!gauge.admits(mesh, first)) continue;
      readCorners(ground, mesh, first);
      scan(ground, 0, gauge);
      if (!atSamplesOnly) scan(ground, 0.5, gauge);
    }
  }
  return gauge.worst;
}

class HeightGauge {
  worst = 0;
  ignored = 0;

  admits() {
    return true;
  }

  note(_column, _row, truth, drawn) {
    this.worst = this.ignored = abs(drawn - truth);
  }
}

class PixelGauge {
  worst = 0;
  ignored = 0;

  constructor(ground, { matrix: m, size }) {
    Object.assign(this, { ground, m, halfWidth: size[0] / 2, halfHeight: size[1] / 2 });
    this.mostPixelsAtUnitDepth = hypot(
      this.halfWidth * (abs(m[4]) + abs(m[7])),
      this.halfHeight * (abs(m[5]) + abs(m[7])),
    );
  }

  /** Leaves out triangles behind the camera, and works out what gap is too small at this depth to be a new worst. */
  admits({ positions, indices }, first) {
    const { m } = this;
    let nearest = Infinity;
    let furthest = -Infinity;
    for (let k = first; k < first + 3; k++) {
      const at = 3 * indices[k];
      const w = positions[at] * m[3] + positions[at + 1] * m[7] + positions[at + 2] * m[11] + m[15];
      nearest = min(nearest, w);
      furthest = max(furthest, w);
    }
    this.ignored = max(0, (this.worst * nearest) / this.mostPixelsAtUnitDepth);
    return furthest > 0;
  }

  note(column, row, truth, drawn) {
    const { ground, m } = this;
    const x = (column / (ground.columns - 1) - 0.5) * ground.width;
    const z = (0.5 - row / (ground.rows - 1)) * ground.depth;
    const across = x * m[0] + truth * m[4] + z * m[8] + m[12];
    const up = x * m[1] + truth * m[5] + z * m[9] + m[13];
    const w = x * m[3] + truth * m[7] + z * m[11] + m[15];
    const isPastNearPlane = x * m[2] + truth * m[6] + z * m[10] + m[14] > -w;
    if (!(isPastNearPlane && abs(across) < w && abs(up) < w)) return;
    const gap = drawn - truth;
    const drawnW = w + gap * m[7];
    const pixels = hypot(
      this.halfWidth * ((across + gap * m[4]) / drawnW - across / w),
      this.halfHeight * ((up + gap * m[5]) / drawnW - up / w),
    );
    this.worst = max(this.worst, pixels);
  }
}

/**
 * The furthest, in pixels, that `meshes` draw any sample or cell's centre in view from where it is. Holes are not sought.
 * `options.giveUpOver` returns early once that is passed, and `options.atSamplesOnly` leaves the centres out.
 */
export const pixelError = (ground, meshes, view, options) =>
  measure(ground, meshes, new PixelGauge(ground, view), options);

/** The same in units of height, over all the ground under `meshes`. */
export const heightError = (ground, meshes, options) => measure(ground, meshes, new HeightGauge(), options);
