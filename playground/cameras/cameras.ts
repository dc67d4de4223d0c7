import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import type { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TerrainLodMesh } from "babylon-terrain-lod";
import { clamp } from "../landscape/noise.js";
import { HORIZON } from "../look/skyAndSea.js";
import { extentOf, metreOf, surfaceAt } from "../measures.js";
import type { Settings } from "../settings.js";
import { Steering } from "./steering.js";
import { Tour } from "./tour.js";

/** In metres. */
const EYE_HEIGHT = 2;
const LOWEST_FLIGHT = 12;
const WALKING_SPEED = 14;
const STEEPEST_PITCH = 1.5;

/** Tour, fly, walk and orbit, and one more camera that looks at a frozen view from outside. */
export class Cameras {
  private readonly terrain: TerrainLodMesh;
  private readonly free: FreeCamera;
  private readonly orbit: ArcRotateCamera;
  private readonly outside: ArcRotateCamera;
  private readonly steering: Steering;
  private tour!: Tour;
  private mode: Settings["camera"] = "tour";
  private isOutside = false;

  /** `onSteer` is called when a key of movement is pressed. */
  constructor(terrain: TerrainLodMesh, onSteer: () => void) {
    const scene = terrain.getScene();
    this.terrain = terrain;
    this.steering = new Steering(onSteer);
    this.free = new FreeCamera("free", Vector3.Zero(), scene);
    this.free.inertia = 0.6;
    this.free.angularSensibility = 900;
    [this.orbit, this.outside] = ["orbit", "outside"].map((name) => {
      const camera = new ArcRotateCamera(name, 0, 1, 1, Vector3.Zero(), scene);
      return Object.assign(camera, { wheelDeltaPercentage: 0.02, useNaturalPinchZoom: true, upperBetaLimit: 1.55 });
    });
    for (const camera of this.all) camera.inputs.removeByType(`${camera.getClassName()}KeyboardMoveInput`);
    this.reset();
    scene.onBeforeRenderObservable.add(() => this.move(Math.min(scene.getEngine().getDeltaTime() / 1000, 0.1)));
  }

  /** The camera that detail follows. */
  get pilot(): TargetCamera {
    return this.mode === "orbit" ? this.orbit : this.free;
  }

  /** The camera that the user looks through. */
  get viewer(): TargetCamera {
    return this.isOutside ? this.outside : this.pilot;
  }

  /** Starts again, on a new height field. */
  reset(): void {
    const field = this.terrain.heightField;
    const extent = extentOf(field);
    this.tour = new Tour(this.terrain);
    this.followTour(0);
    for (const camera of [this.orbit, this.outside]) {
      camera.lowerRadiusLimit = 0.01 * extent;
      camera.upperRadiusLimit = 3 * extent;
      camera.panningSensibility = 4000 / extent;
    }
    this.orbit.target = new Vector3(0, field.minHeight, 0);
    Object.assign(this.orbit, { alpha: -1.1, beta: 1.12, radius: 0.9 * extent });
    const { mode, isOutside } = this;
    [this.mode, this.isOutside] = ["tour", false];
    this.use(mode, isOutside);
  }

  use(mode: Settings["camera"], isOutside: boolean): void {
    if (mode === "walk" && this.mode !== "walk") this.land();
    this.mode = mode;
    const field = this.terrain.heightField;
    for (const camera of this.all) {
      camera.minZ = metreOf(field) * (camera === this.free ? (mode === "walk" ? 0.7 : 4) : 20);
      camera.maxZ = 1.1 * HORIZON * extentOf(field);
    }
    if (isOutside && !this.isOutside) this.stepOutside();
    this.isOutside = isOutside;
    for (const camera of this.all) if (camera !== this.viewer) camera.detachControl();
    this.viewer.attachControl(true);
  }

  private get all(): (FreeCamera | ArcRotateCamera)[] {
    return [this.free, this.orbit, this.outside];
  }

  private move(seconds: number): void {
    const { viewer, free, mode } = this;
    // Babylon reads the pointer only for cameras that draw, and this one only carries those that do.
    viewer.update();
    if (viewer instanceof ArcRotateCamera) return this.circle(viewer, seconds);
    if (mode === "tour") return this.followTour(seconds);
    const metre = metreOf(this.terrain.heightField);
    const altitude = free.position.y - this.surfaceUnder(free.position);
    const speed = mode === "walk" ? WALKING_SPEED * metre : 60 * metre + 0.8 * altitude;
    free.rotation.addInPlace(this.steering.turn.scale(1.3 * seconds));
    free.rotation.x = clamp(free.rotation.x, -STEEPEST_PITCH, STEEPEST_PITCH);
    free.position.addInPlace(free.getDirection(this.steering.direction).scale(speed * seconds));
    const surface = this.surfaceUnder(free.position);
    free.position.y =
      mode === "walk" ? surface + EYE_HEIGHT * metre : Math.max(free.position.y, surface + LOWEST_FLIGHT * metre);
  }

  private circle(camera: ArcRotateCamera, seconds: number): void {
    const { direction, turn } = this.steering;
    camera.alpha += (direction.x + turn.y) * seconds;
    camera.beta += (turn.x - direction.y) * seconds;
    camera.radius *= Math.exp(-direction.z * seconds);
    const lowest = this.surfaceUnder(camera.position) + 2 * camera.minZ;
    camera.beta = Math.min(camera.beta, Math.acos(clamp((lowest - camera.target.y) / camera.radius, -1, 0.99)));
  }

  private followTour(seconds: number): void {
    const { position, target } = this.tour.advance(seconds);
    this.free.position.copyFrom(position);
    this.free.setTarget(target);
  }

  /** Comes down on the first dry land between the camera and the middle of the field. */
  private land(): void {
    const { position, rotation } = this.free;
    const isAtSea = () => this.surfaceUnder(position) > this.terrain.getHeightAtCoordinates(position.x, position.z);
    for (let step = 0; step < 100 && isAtSea(); step++) position.scaleInPlace(0.98);
    position.y = this.surfaceUnder(position) + EYE_HEIGHT * metreOf(this.terrain.heightField);
    rotation.x = -0.08;
  }

  /** Above and behind the pilot's shoulder, far enough to see most of what it sees. */
  private stepOutside(): void {
    const { pilot, outside } = this;
    const field = this.terrain.heightField;
    pilot.getViewMatrix(true);
    const forward = pilot.getDirection(Vector3.Forward());
    const reach = Math.max(0.6 * pilot.position.length(), 0.2 * extentOf(field));
    outside.target = pilot.position.add(forward.scale(0.8 * reach));
    const aspect = this.terrain.getEngine().getScreenAspectRatio();
    Object.assign(outside, {
      alpha: Math.atan2(-forward.z, -forward.x) + 0.85,
      beta: 1.05,
      radius: (2.7 * reach) / Math.min(Math.sqrt(aspect), 1),
    });
  }

  private surfaceUnder({ x, z }: Vector3): number {
    return surfaceAt(this.terrain, x, z);
  }
}
