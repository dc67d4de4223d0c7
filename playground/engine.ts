import type { AbstractEngine } from "@babylonjs/core/Engines/abstractEngine.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import type { Settings } from "./settings.js";
import { showError } from "./ui/notices.js";

/** Phones have three pixels to a CSS pixel, which costs them much and shows little. */
const MOST_PIXELS_A_POINT = 2;

async function createWebGpuEngine(canvas: HTMLCanvasElement): Promise<AbstractEngine | undefined> {
  const { WebGPUEngine } = await import("@babylonjs/core/Engines/webgpuEngine.js");
  if (!(await WebGPUEngine.IsSupportedAsync)) return void showError("This browser has no WebGPU. Using WebGL2.");
  const engine = new WebGPUEngine(canvas, { antialias: true, setMaximumLimits: true });
  await engine.initAsync();
  return engine;
}

export async function createEngine(canvas: HTMLCanvasElement, kind: Settings["engine"]): Promise<AbstractEngine> {
  const engine = (kind === "webgpu" && (await createWebGpuEngine(canvas))) || new Engine(canvas, true);
  // Or else Babylon asks for a .manifest file beside each model.
  engine.enableOfflineSupport = false;
  engine.setHardwareScalingLevel(1 / Math.min(devicePixelRatio, MOST_PIXELS_A_POINT));
  addEventListener("resize", () => engine.resize());
  return engine;
}
