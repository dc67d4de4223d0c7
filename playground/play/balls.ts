import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateSphere } from "@babylonjs/core/Meshes/Builders/sphereBuilder.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import "@babylonjs/core/Physics/joinedPhysicsEngineComponent.js";
import { PhysicsShapeType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import { PhysicsAggregate } from "@babylonjs/core/Physics/v2/physicsAggregate.js";
import "@babylonjs/core/Physics/v2/physicsEngineComponent.js";
import { HavokPlugin } from "@babylonjs/core/Physics/v2/Plugins/havokPlugin.js";
import HavokPhysics from "@babylonjs/havok";
import { CreateTerrainPhysicsBody, type TerrainLodMesh } from "babylon-terrain-lod";
import wasmUrl from "../../node_modules/@babylonjs/havok/lib/esm/HavokPhysics.wasm?url";

const GRAVITY = 9.81;
const FLIGHT_SECONDS = 1.4;
const MOST_BALLS = 40;

/** Havok balls on the terrain's true ground. */
export class Balls {
  private readonly terrain: TerrainLodMesh;
  private readonly thrown: Mesh[] = [];

  private constructor(terrain: TerrainLodMesh) {
    this.terrain = terrain;
  }

  static async CreateAsync(terrain: TerrainLodMesh): Promise<Balls> {
    const havok = new HavokPlugin(true, await HavokPhysics({ locateFile: () => wasmUrl }));
    terrain.getScene().enablePhysics(new Vector3(0, -GRAVITY, 0), havok);
    havok.setVelocityLimits(1e5, 100);
    // The body follows craters and new height fields by itself.
    CreateTerrainPhysicsBody(terrain, { friction: 0.8, restitution: 0.1 });
    return new Balls(terrain);
  }

  /** Lobs a ball from the side of `eye` at a crater. Its size and its gravity suit the crater's. */
  throw(eye: Vector3, centre: Vector3, craterRadius: number): Mesh {
    const scene = this.terrain.getScene();
    const ball = CreateSphere("ball", { diameter: 0.26 * craterRadius, segments: 16 }, scene);
    const material = (ball.material = new StandardMaterial("ball", scene));
    material.diffuseColor = Color3.FromHSV((330 + 70 * Math.random()) % 360, 0.85, 1);
    ball.onDisposeObservable.add(() => material.dispose());
    const toEye = eye.subtract(centre);
    ball.position = centre.add(toEye.scale(Math.min(0.9, (4 * craterRadius) / toEye.length())));
    ball.position.y += 0.3 * craterRadius;

    const gravity = 2.5 * craterRadius;
    const target = centre.add(Vector3.Random(-0.3, 0.3).scale(craterRadius));
    const velocity = target.subtract(ball.position).scale(1 / FLIGHT_SECONDS);
    velocity.y += (gravity * FLIGHT_SECONDS) / 2;
    const { body } = new PhysicsAggregate(
      ball,
      PhysicsShapeType.SPHERE,
      { mass: 1, friction: 0.8, restitution: 0.1 },
      scene,
    );
    body.setGravityFactor(gravity / GRAVITY);
    body.setAngularDamping(2.5);
    body.setLinearVelocity(velocity);

    if (this.thrown.push(ball) > MOST_BALLS) this.thrown.shift()!.dispose();
    return ball;
  }
}
