// Martini and Delatin behind one face: `meshAt(tolerance)`, to be asked with ever smaller tolerances.
import Martini from "@mapbox/martini";
import Delatin from "delatin";
import { writePosition } from "./grids.mjs";

const DELATIN_PATIENCE_MS = 8000;
const TIGHTENING = 0.9;

/** Both give a vertex as a column and a row. */
function liftedMesh(ground, places, triangles) {
  const positions = new Float32Array((places.length / 2) * 3);
  for (let i = 0; i < places.length / 2; i++) writePosition(ground, places[2 * i], places[2 * i + 1], positions, i);
  return { positions, indices: Uint32Array.from(triangles) };
}

/** `spentMs` is what the last mesh would take from nothing, and `perSizeMs` the part that other fields could share. */
export class MartiniMesher {
  name = "Martini";

  constructor(ground) {
    this.ground = ground;
    const start = performance.now();
    const martini = new Martini(ground.columns);
    this.perSizeMs = performance.now() - start;
    this.tile = martini.createTile(ground.heights);
    this.preparingMs = performance.now() - start;
  }

  meshAt(tolerance) {
    const start = performance.now();
    const { vertices, triangles } = this.tile.getMesh(tolerance);
    this.spentMs = this.preparingMs + performance.now() - start;
    return liftedMesh(this.ground, vertices, triangles);
  }
}

export class DelatinMesher {
  name = "Delatin";
  spentMs = 0;

  constructor(ground) {
    this.ground = ground;
  }

  /** Returns nothing once it has taken too long. */
  meshAt(tolerance) {
    if (this.spentMs > DELATIN_PATIENCE_MS) return undefined;
    const start = performance.now();
    this.delatin ??= new Delatin(this.ground.heights, this.ground.columns);
    this.delatin.run(tolerance);
    this.spentMs += performance.now() - start;
    return liftedMesh(this.ground, this.delatin.coords, this.delatin.triangles);
  }
}

/** Tightens the tolerance by tenths until `holds(mesh)`. Returns nothing if the mesher runs out of time. */
export function coarsestMesh(mesher, loosest, holds) {
  for (let tolerance = loosest; ; tolerance *= TIGHTENING) {
    const mesh = mesher.meshAt(tolerance);
    if (!mesh) return undefined;
    if (holds(mesh) || tolerance <= 1e-5 * loosest) return { mesh, tolerance };
  }
}
