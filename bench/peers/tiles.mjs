import { heightError, pixelError } from "../measure/trueError.mjs";
import { gridOf, meshOf } from "./grids.mjs";

const TUNING_ROUNDS = 9;
/** The range that is searched, as a level's distance from the camera for each unit of its error. */
const [LEAST_REACH, MOST_REACH] = [10, 10_000];

/**
 * Ground tiles with skirts and Babylon's `addLODLevel`, each level half as fine as the last. Few games go so far: each
 * tile switches at distances of its own, from the measured error of each of its levels.
 */
export class TiledGround {
  #tiles = [];

  constructor(stage, cells) {
    this.stage = stage;
    for (let top = 0; top < stage.ground.rows - 1; top += cells) {
      for (let left = 0; left < stage.ground.columns - 1; left += cells) this.#addTile({ left, top, cells });
    }
  }

  /** Finds the shortest distances that keep to `goalPx` at a route's stops. Knowing them beforehand favours the tiles. */
  tune({ poses, stops }, goalPx) {
    let [tooShort, enough] = [LEAST_REACH, MOST_REACH];
    for (let round = 0; round < TUNING_ROUNDS; round++) {
      const reach = Math.sqrt(tooShort * enough);
      this.#setReach(reach);
      const holds = stops.every((stop) => {
        this.stage.look(poses[stop]);
        return this.error(goalPx) <= goalPx;
      });
      if (holds) enough = reach;
      else tooShort = reach;
    }
    this.#setReach(enough);
  }

  /** The true error, in pixels, of the levels that Babylon picks for the camera. */
  error(giveUpOver) {
    const { ground, camera, view } = this.stage;
    const drawn = this.#tiles.filter(({ mesh }) => camera.isInFrustum(mesh)).map(({ mesh }) => mesh.getLOD(camera));
    const meshes = drawn.map((mesh) => ({ positions: mesh.getVerticesData("position"), indices: mesh.getIndices() }));
    return pixelError(ground, meshes, view, { atSamplesOnly: true, giveUpOver });
  }

  #addTile(square) {
    const { ground, scene } = this.stage;
    const skirt = (square.cells * ground.width) / (ground.columns - 1) / 16;
    const mesh = meshOf(gridOf(ground, { ...square, skirt }), scene);
    const errors = new Map();
    for (let stride = 2, error = 0; stride <= square.cells / 2; stride *= 2) {
      const data = gridOf(ground, { ...square, stride, skirt });
      error = Math.max(error, heightError(ground, [data], { atSamplesOnly: true }));
      const level = meshOf(data, scene);
      errors.set(level, error);
      mesh.addLODLevel(stride, level);
    }
    this.#tiles.push({ mesh, errors });
  }

  /** Babylon measures to a tile's centre, so its radius is added. */
  #setReach(reach) {
    for (const { mesh, errors } of this.#tiles) {
      const { radiusWorld } = mesh.getBoundingInfo().boundingSphere;
      for (const level of mesh.getLODLevels())
        level.distanceOrScreenCoverage = radiusWorld + reach * errors.get(level.mesh);
    }
  }
}

export const tilesName = (cells) => `addLODLevel, tiles of ${cells}`;
