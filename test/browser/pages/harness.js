export async function graphics() {
  return {
    webgl2: document.createElement("canvas").getContext("webgl2") !== null,
    webgpu: (await navigator.gpu.requestAdapter()) !== null,
  };
}

export function complain(text) {
  console.error(text);
}
