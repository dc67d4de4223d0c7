/** A binary glTF of a pyramid, 2 wide and `height` high. `buffer` is laid over the description of its one buffer. */
export function writePyramid(height, buffer = {}) {
  const base = [
    [-1, 0, -1],
    [-1, 0, 1],
    [1, 0, 1],
    [1, 0, -1],
  ];
  const points = Float32Array.from(base.flatMap((corner, i) => [...corner, ...base[(i + 1) % 4], 0, height, 0]));
  const json = JSON.stringify({
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0, name: "pyramid" }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 12, type: "VEC3", min: [-1, 0, -1], max: [1, height, 1] }],
    bufferViews: [{ buffer: 0, byteLength: points.byteLength }],
    buffers: [{ byteLength: points.byteLength, ...buffer }],
  });
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer);
  const chunk = (type, bytes) => Buffer.concat([word(bytes.length), Buffer.from(type), bytes]);
  const body = Buffer.concat([
    chunk("JSON", Buffer.from(json.padEnd(4 * Math.ceil(json.length / 4)))),
    chunk("BIN\0", Buffer.from(points.buffer)),
  ]);
  return Buffer.concat([Buffer.from("glTF"), word(2), word(12 + body.length), body]);
}
