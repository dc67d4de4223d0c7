// A game that imports no more of Babylon than it would for a GroundMesh, so nothing else brings in what a terrain needs.
import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import "@babylonjs/core/Collisions/collisionCoordinator.js";
import { Ray } from "@babylonjs/core/Culling/ray.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Scene } from "@babylonjs/core/scene.js";
import { HeightField, TerrainLodMesh } from "babylon-terrain-lod";

export async function play(heights, side, strategy) {
  const engine = Object.assign(new Engine(document.querySelector("canvas")), { getDeltaTime: () => 16 });
  const scene = new Scene(engine);
  const camera = new TargetCamera("camera", new Vector3(0, 40, -300), scene);
  camera.setTarget(Vector3.Zero());
  new HemisphericLight("sky", Vector3.Up(), scene);
  const grid = { heights: Float32Array.from(heights), columns: side, rows: side, width: 100, depth: 100 };
  const terrain = new TerrainLodMesh("terrain", { heightField: new HeightField(grid), strategy }, scene);
  Object.assign(terrain, { material: new StandardMaterial("ground"), checkCollisions: true, timeBudgetMs: Infinity });
  await scene.whenReadyAsync();

  const frame = () => (scene.render(), terrain.getDrawnVertexData().positions);
  let slides = 0;
  for (let step = 0, before = frame(); step < 200; step++) {
    if (step % 10 === 0) camera.position.z += 10;
    const now = frame();
    if (now.length === before.length && now.some((value, at) => value !== before[at])) slides++;
    before = now;
  }

  const middle = new Vector3(0, 50, 0);
  const picked = scene.pickWithRay(new Ray(middle, Vector3.Down())).pickedPoint?.y;
  const walker = Object.assign(new Mesh("walker", scene), { position: middle, ellipsoid: new Vector3(0.01, 1, 0.01) });
  walker.computeWorldMatrix(true);
  walker.moveWithCollisions(new Vector3(0, -100, 0));
  const shader = terrain.subMeshes[0].effect;
  const morphsInShader = shader.getAttributeLocationByName("terrainMorph") >= 0;
  const collidedWith = walker.collider.collidedMesh?.name;
  engine.dispose();
  return { picked, collidedWith, morphsInShader, slides };
}
