import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/index.js";
import { CreateTerrainFromMeshAsync, type ProgressOptions } from "babylon-terrain-lod";
import type { Ground } from "../ui/code.js";

const RESOLUTION = 1025;
/** Babylon would fetch the decoders of these from its CDN. */
const NEEDING_DECODERS = [
  "KHR_draco_mesh_compression",
  "EXT_meshopt_compression",
  "KHR_meshopt_compression",
  "KHR_texture_basisu",
];

async function loadModel(file: File, scene: Scene): Promise<AssetContainer> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (new TextDecoder().decode(bytes.subarray(0, 4)) !== "glTF") throw new Error("It is not a binary glTF file.");
  const gltf = {
    extensionOptions: Object.fromEntries(NEEDING_DECODERS.map((name) => [name, { enabled: false }])),
    preprocessUrlAsync: () => Promise.reject(new Error("It refers to other files. Export it as one whole .glb.")),
  };
  const model = await LoadAssetContainerAsync(bytes, scene, {
    name: file.name,
    pluginExtension: ".glb",
    pluginOptions: { gltf },
  });
  if (model.meshes.some((mesh) => mesh.getTotalVertices() > 0)) return model;
  model.dispose();
  throw new Error("It holds no mesh.");
}

/** Samples a model from above. */
export async function loadModelAsGround(file: File, scene: Scene, progress: ProgressOptions): Promise<Ground> {
  const model = await loadModel(file, scene);
  try {
    const terrain = await CreateTerrainFromMeshAsync(file.name, model.meshes, { resolution: RESOLUTION, ...progress });
    const field = terrain.heightField;
    terrain.dispose();
    const code = `// \`meshes\` are those of your model, from ImportMeshAsync.
const sampled = await CreateTerrainFromMeshAsync("sampled", meshes, { resolution: ${RESOLUTION} });
const { heightField } = sampled;
sampled.dispose();`;
    return { title: file.name, field, imports: "CreateTerrainFromMeshAsync", code };
  } finally {
    model.dispose();
  }
}

/** Returns a node whose origin is under the model's feet, and whose longest side is `size`. */
export async function loadModelAsProp(file: File, scene: Scene, size: number): Promise<TransformNode> {
  if (!(size > 0 && size < Infinity)) throw new Error(`"Width" must be more than 0, not ${size}.`);
  const model = await loadModel(file, scene);
  for (const node of [...model.lights, ...model.cameras]) node.setEnabled(false);
  model.addAllToScene();
  const [root] = model.meshes;
  const { min, max } = root.getHierarchyBoundingVectors();
  const stand = new TransformNode(file.name, scene);
  root.parent = stand;
  root.position.subtractInPlace(new Vector3((min.x + max.x) / 2, min.y, (min.z + max.z) / 2));
  stand.scaling.setAll(size / (Math.max(...max.subtract(min).asArray()) || 1));
  stand.onDisposeObservable.add(() => model.dispose());
  return stand;
}
