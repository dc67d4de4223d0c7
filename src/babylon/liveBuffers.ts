import { Buffer, VertexBuffer } from "@babylonjs/core/Buffers/buffer.js";
import { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { DrawList } from "../geometry/drawList.js";
import { MORPH, NORMAL, POSITION, UV, VERTEX_FLOATS } from "../geometry/vertexLayout.js";
import type { VertexPool } from "../geometry/vertexPool.js";

export const MORPH_KIND = "terrainMorph";

const ATTRIBUTES = [
  [VertexBuffer.PositionKind, POSITION, 3],
  [VertexBuffer.NormalKind, NORMAL, 3],
  [VertexBuffer.UVKind, UV, 2],
  [MORPH_KIND, MORPH, 2],
] as const;

/** Keeps a mesh's GPU buffers equal to the vertex pool and the draw list, sending only what changed. */
export class LiveBuffers {
  private readonly mesh: Mesh;
  private readonly geometry: Geometry;
  private vertexBuffer: Buffer | undefined;
  private vertexData: Float32Array | undefined;
  private indices: Uint32Array | undefined;
  private indexVersion = 0;

  constructor(mesh: Mesh) {
    this.mesh = mesh;
    this.geometry = new Geometry(Geometry.RandomId(), mesh.getScene(), undefined, true, mesh);
    this.geometry.useBoundingInfoFromGeometry = true;
  }

  /** Returns how many bytes it sent. */
  upload(vertices: VertexPool, drawList: DrawList): number {
    return this.uploadVertices(vertices) + this.uploadIndices(drawList, vertices.capacity);
  }

  private uploadVertices({ data, changes, capacity }: VertexPool): number {
    const engine = this.mesh.getEngine();
    const count = changes.collect();
    if (data !== this.vertexData) {
      this.vertexData = data;
      this.vertexBuffer = new Buffer(engine, data, true, VERTEX_FLOATS);
      for (const [kind, offset, size] of ATTRIBUTES) {
        const attribute = new VertexBuffer(engine, this.vertexBuffer, kind, {
          offset,
          size,
          takeBufferOwnership: kind === VertexBuffer.PositionKind,
        });
        this.geometry.setVerticesBuffer(attribute, capacity);
      }
      return data.byteLength;
    }
    let bytes = 0;
    for (let i = 0; i < count; i++) {
      const range = data.subarray(changes.ranges[2 * i] * VERTEX_FLOATS, changes.ranges[2 * i + 1] * VERTEX_FLOATS);
      // A restored context has new DataBuffers, so this one is never kept.
      engine.updateDynamicVertexBuffer(this.vertexBuffer!.getBuffer()!, range, range.byteOffset);
      bytes += range.byteLength;
    }
    return bytes;
  }

  private uploadIndices({ indices, end, version }: DrawList, vertexCount: number): number {
    if (indices === this.indices && version === this.indexVersion) return 0;
    this.indexVersion = version;
    if (indices !== this.indices) {
      this.indices = indices;
      this.geometry.setIndices(indices, vertexCount, true);
      return indices.byteLength;
    }
    if (end > 0)
      this.mesh.getEngine().updateDynamicIndexBuffer(this.geometry.getIndexBuffer()!, indices.subarray(0, end));
    return end * indices.BYTES_PER_ELEMENT;
  }
}
