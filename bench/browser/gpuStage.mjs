import { Engine } from "@babylonjs/core/Engines/engine.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { Scene } from "@babylonjs/core/scene.js";
import { Stage } from "../../test/oracle/stage.js";

/** A stage on WebGL 2, lit, with the default material. */
export class GpuStage extends Stage {
  /** Cuts each draw call to one triangle. Software rendering is far too slow to draw every frame of a flight. */
  isSkimming = true;
  #pixel = new Uint8Array(4);

  constructor(ground, size) {
    super(undefined, ground);
    const { minZ } = this.camera;
    this.engine.dispose();
    this.size = size;
    const canvas = document.createElement("canvas");
    const engine = (this.engine = new Engine(canvas, false));
    engine.setSize(...size);
    engine.getDeltaTime = () => this.deltaMs;
    const draw = engine.drawElementsType.bind(engine);
    engine.drawElementsType = (mode, start, count) => {
      this.submitted += count / 3;
      draw(mode, start, this.isSkimming ? 3 : count);
    };
    this.gl = canvas.getContext("webgl2");
    this.scene = new Scene(engine);
    this.camera = Object.assign(new TargetCamera("camera", Vector3.Zero(), this.scene), { minZ, maxZ: 0 });
    new HemisphericLight("sky", new Vector3(0.5, 1, 0.3), this.scene);
  }

  /** Reading a pixel waits until the GPU has done all that it was given. */
  sync() {
    const { gl } = this;
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, this.#pixel);
    if (gl.isContextLost()) throw new Error("The WebGL context was lost.");
  }

  /** The milliseconds from the start of a frame until its picture is finished. */
  wholeFrame(pose) {
    this.sync();
    this.isSkimming = false;
    const start = performance.now();
    this.frame(pose);
    this.sync();
    this.isSkimming = true;
    return performance.now() - start;
  }
}
