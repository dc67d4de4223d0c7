import { CreateStaticTerrainVertexData, HeightField } from "../../dist/index.js";
import { atLeast, median, timed } from "../measure/numbers.mjs";
import { heightError } from "../measure/trueError.mjs";
import { coarsestMesh, DelatinMesher, MartiniMesher } from "../peers/meshers.mjs";

const RUNS = 3;
const ERROR_IN_CELLS = 0.25;

/** A view-independent mesh from bare heights, beside Martini's and Delatin's at the same measured error. */
export function run({ workshop, report, sizes = [257, 2049] }) {
  const rows = [];
  for (const size of sizes) {
    const ground = workshop.ground(size);
    const maxError = (ERROR_IN_CELLS * ground.width) / (size - 1);
    const errorOf = (mesh, giveUpOver) => heightError(ground, [mesh], { atSamplesOnly: true, giveUpOver });
    const search = (mesher) => coarsestMesh(mesher, maxError, (mesh) => errorOf(mesh, maxError) <= maxError);
    let mesh;
    const build = () => (mesh = CreateStaticTerrainVertexData(new HeightField(ground), { maxError }));

    build();
    const martini = search(new MartiniMesher(ground));
    const runs = Array.from({ length: RUNS }, () => {
      const mesher = new MartiniMesher(ground);
      mesher.meshAt(martini.tolerance);
      return { ours: timed(build), whole: mesher.spentMs, perField: mesher.spentMs - mesher.perSizeMs };
    });
    const msOf = (key) => median(runs.map((run) => run[key]));
    const delatinMesher = new DelatinMesher(ground);
    const delatin = search(delatinMesher);

    const rowOf = (method, mesh, buildMs) => {
      if (!mesh) return { size, method, note: "skipped: too slow" };
      const triangles = mesh.indices.length / 3;
      return {
        size,
        method,
        maxError,
        trueError: errorOf(mesh),
        triangles,
        buildMs,
        timeOverOurs: buildMs / msOf("ours"),
      };
    };
    rows.push(
      rowOf("ours", mesh, msOf("ours")),
      rowOf("Martini", martini.mesh, msOf("whole")),
      rowOf("Martini, grid reused", martini.mesh, msOf("perField")),
      rowOf("Delatin", delatin?.mesh, delatinMesher.spentMs),
    );
    report.target(atLeast(`static mesh of ${size}: times faster than Martini`, msOf("whole") / msOf("ours"), 2));
  }
  report.table("meshes", "A static mesh, preparation included (only ours also makes normals and UVs)", rows);
}
