import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { ProgressOptions } from "babylon-terrain-lod";
import type { Pane } from "tweakpane";
import { byId } from "../ui/dom.js";
import { clearMessage, runTask } from "../ui/notices.js";
import type { World } from "../world.js";
import { FileFields, type FileUse } from "./fileFields.js";
import { firstOptionsFor, loadHeightMap } from "./heightMap.js";
import { isInColor, loadPicture } from "./picture.js";

const isModel = (file: File) => /\.(glb|gltf)$/i.test(file.name);

const likelyUseOf = async (file: File): Promise<FileUse> =>
  isModel(file) ? "model" : (await isInColor(file)) ? "drape" : "terrain";

/** Opens files that are dropped or chosen, at once and by a guess. The panel's fields then open the last one anew. */
export function acceptFiles(world: World, pane: Pane): void {
  const { scene } = world;
  let last: { file: File; prop?: TransformNode } | undefined;
  const fields = new FileFields(pane, () => {
    clearMessage();
    if (last) openLast();
    else byId("file").click();
  });

  async function open(opened: NonNullable<typeof last>, progress: ProgressOptions): Promise<void> {
    const { file } = opened;
    const { use, options } = fields;
    if (use === "drape") return world.scenery.drape(await loadPicture(file, scene));
    if (use === "terrain" && !isModel(file)) return world.show(await loadHeightMap(file, options, progress), progress);
    const { loadModelAsGround, loadModelAsProp } = await import("./model.js");
    if (use === "terrain") return world.show(await loadModelAsGround(file, scene, progress), progress);
    const { point, distance } = world.aim();
    const prop = await loadModelAsProp(file, scene, options.width ?? distance / 8);
    opened.prop?.dispose();
    opened.prop = prop;
    await world.props.stand(prop, point);
  }

  const openLast = () => runTask(`Opening ${last!.file.name}`, (progress) => open(last!, progress));

  async function openAll(files: File[]): Promise<void> {
    clearMessage();
    const guesses = await Promise.all(files.map(async (file) => ({ file, use: await likelyUseOf(file) })));
    // New ground clears the old picture and models away, so it goes first.
    for (const { file, use } of guesses.sort((a, b) => +(b.use === "terrain") - +(a.use === "terrain"))) {
      last = { file };
      fields.fill(use, use === "model" ? {} : firstOptionsFor(file));
      fields.reveal();
      await openLast();
    }
  }

  const input = byId("file") as HTMLInputElement;
  input.onchange = () => {
    openAll([...input.files!]);
    input.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") openAll([...event.dataTransfer.files]);
    });
  }
}
