import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Observer } from "@babylonjs/core/Misc/observable.js";
import type {} from "@babylonjs/core/Physics/joinedPhysicsEngineComponent.js";
import { PhysicsMotionType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type {} from "@babylonjs/core/Physics/v2/physicsEngineComponent.js";
import { PhysicsShapeContainer, type PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";
import type { HavokPlugin } from "@babylonjs/core/Physics/v2/Plugins/havokPlugin.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { check } from "../field/checks.js";
import type { HeightField } from "../field/heightField.js";
import { centreOf, overlaps, shapeOf, tilesOf, type Tile } from "./physicsTiles.js";
import { TerrainGround } from "./terrainGround.js";

/** The surface of a terrain's physics body. The names and defaults are `PhysicsAggregate`'s. */
export interface TerrainPhysicsOptions {
  /** Defaults to 0.2. */
  friction?: number;
  /** Defaults to 0.2. */
  restitution?: number;
}

/** Turning a terrain rounds the scaling that is read back from its matrix, and should not rebuild its shapes. */
const SAME_SCALING = 1e-6;

function poseOf(world: Matrix) {
  const pose = { position: new Vector3(), rotationQuaternion: new Quaternion(), scaling: new Vector3() };
  const isSolid = world.decompose(pose.scaling, pose.rotationQuaternion, pose.position);
  const [x, y, z] = [0, 4, 8].map((at) => Vector3.FromArray(world.m, at).normalize());
  const shear = Math.max(...[x.dot(y), y.dot(z), z.dot(x)].map(Math.abs));
  const expected = "above 0 and free of shear, which turning it under an unevenly scaled parent brings";
  check(isSolid && shear < 1e-4, "the scaling of a terrain with a physics body", expected, pose.scaling.toString());
  return pose;
}

/** Keeps a static body equal to a terrain's true ground, just before each physics step. */
class GroundFollower {
  private readonly terrain: TerrainGround;
  private readonly body: PhysicsBody;
  private readonly observer: Observer<Scene>;
  private readonly world = new Matrix();
  private scaling = Vector3.Zero();
  private field: HeightField | undefined;
  private stopListening: (() => void) | undefined;
  private tiles: Tile[] = [];
  private container: PhysicsShape;
  private isStale = false;

  constructor(terrain: TerrainGround, body: PhysicsBody, container: PhysicsShape) {
    this.terrain = terrain;
    this.body = body;
    this.container = container;
    this.follow();
    this.observer = terrain.getScene().onBeforePhysicsObservable.add(() => this.follow());
  }

  dispose(): void {
    this.observer.remove();
    this.stopListening?.();
    this.container.dispose();
    for (const tile of this.tiles) tile.shape?.dispose();
  }

  private follow(): void {
    const world = this.terrain.computeWorldMatrix();
    if (!world.equals(this.world)) this.move(world);
    if (this.terrain.heightField !== this.field) this.cover(this.terrain.heightField);
    if (this.isStale) this.rebuild(this.field!);
  }

  private move(world: Matrix): void {
    const { body } = this;
    this.world.copyFrom(world);
    const pose = poseOf(world);
    const plugin = this.terrain.getScene().getPhysicsEngine()!.getPhysicsPlugin() as HavokPlugin;
    // Given the terrain itself, the plugin would miss its pivot and its mirroring.
    body.disablePreStep = false;
    plugin.setPhysicsBodyTransformation(body, pose as TransformNode);
    body.disablePreStep = true;
    if (this.scaling.divide(pose.scaling).equalsWithEpsilon(Vector3.OneReadOnly, SAME_SCALING)) return;
    this.scaling = pose.scaling;
    for (const tile of this.tiles) this.isStale = tile.isStale = true;
  }

  private cover(field: HeightField): void {
    this.stopListening?.();
    for (const tile of this.tiles) tile.shape?.dispose();
    this.field = field;
    this.tiles = tilesOf(field);
    this.isStale = true;
    this.stopListening = field.onChange((region) => {
      for (const tile of this.tiles) if (overlaps(tile.region, region)) this.isStale = tile.isStale = true;
    });
  }

  /** Havok counts references, so a shape that the old container holds outlives its `dispose`. */
  private rebuild(field: HeightField): void {
    const scene = this.terrain.getScene();
    const old = this.container;
    this.container = new PhysicsShapeContainer(scene);
    copySurface(old, this.container);
    for (const tile of this.tiles) {
      if (tile.isStale) {
        tile.shape?.dispose();
        tile.shape = shapeOf(field, tile.region, this.scaling, scene);
        copySurface(old, tile.shape);
        tile.isStale = false;
      }
      this.container.addChild(tile.shape!, centreOf(field, tile.region, this.scaling));
    }
    this.body.shape = this.container;
    old.dispose();
    this.isStale = false;
  }
}

function copySurface(from: PhysicsShape, to: PhysicsShape): void {
  to.material = from.material;
  to.filterMembershipMask = from.filterMembershipMask;
  to.filterCollideMask = from.filterCollideMask;
}

/**
 * Gives a terrain a static Havok body of its true ground, at any size. The body follows edits, moves and a new height
 * field before each physics step, and is disposed of with the terrain.
 *
 * @example
 * ```ts
 * scene.enablePhysics(new Vector3(0, -9.81, 0), new HavokPlugin(true, await HavokPhysics()));
 * CreateTerrainPhysicsBody(terrain, { friction: 0.8 });
 * ```
 */
export function CreateTerrainPhysicsBody(terrain: TerrainGround, options: TerrainPhysicsOptions = {}): PhysicsBody {
  check(terrain instanceof TerrainGround && !terrain.isDisposed(), "terrain", "a live TerrainLodMesh", terrain);
  const { friction = 0.2, restitution = 0.2 } = options;
  for (const [name, value] of Object.entries({ friction, restitution })) {
    check(Number.isFinite(value) && value >= 0, name, "a finite number of 0 or more", value);
  }
  const scene = terrain.getScene();
  const version = scene.getPhysicsEngine?.()?.getPluginVersion();
  check(version === 2, "the physics plugin's version", "2: call scene.enablePhysics with a HavokPlugin", version);
  check(!terrain.physicsBody, "terrain.physicsBody", "disposed of first", terrain.physicsBody);
  poseOf(terrain.computeWorldMatrix(true));

  // A body gives its node a quaternion, after which `rotation` would no longer turn the terrain.
  const { rotationQuaternion } = terrain;
  const rotation = terrain.rotation.clone();
  const body = new PhysicsBody(terrain, PhysicsMotionType.STATIC, false, scene);
  if (!rotationQuaternion) terrain.rotation = rotation;
  body.disableSync = true;

  const surface = new PhysicsShapeContainer(scene);
  surface.material = { friction, restitution };
  const follower = new GroundFollower(terrain, body, surface);
  // A body has no event for its disposal, and a subclass would put physics into every game's bundle.
  body.dispose = () => {
    PhysicsBody.prototype.dispose.call(body);
    follower.dispose();
  };
  return body;
}
