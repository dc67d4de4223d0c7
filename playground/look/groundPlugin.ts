import { MaterialPluginBase } from "@babylonjs/core/Materials/materialPluginBase.js";
import { ShaderLanguage } from "@babylonjs/core/Materials/shaderLanguage.js";
import type { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import type { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import type { UniformBuffer } from "@babylonjs/core/Materials/uniformBuffer.js";
import { Vector4 } from "@babylonjs/core/Maths/math.vector.js";
import { SHORE } from "./paintings.js";

const SAMPLERS = ["groundPalette", "groundGrain", "groundLight"] as const;

// By the time this runs, the terrain's own plugin has set `normalW` from the full height field.
const GLSL = {
  CUSTOM_FRAGMENT_DEFINITIONS: SAMPLERS.map((name) => `uniform sampler2D ${name};`).join("\n"),
  CUSTOM_FRAGMENT_BEFORE_FOG: `
vec4 baked = texture2D(groundLight, vPositionW.xz * groundFrame.xy + 0.5);
vec2 place = vPositionW.xz * min(groundFrame.x, groundFrame.y);
vec3 broad = texture2D(groundGrain, place * 4.3).rgb - 0.5;
vec3 middle = texture2D(groundGrain, place * 23.0).rgb - 0.5;
vec3 fine = texture2D(groundGrain, place * 410.0).rgb - 0.5;
fine += 0.8 * (texture2D(groundGrain, place * 3700.0).grb - vec3(0.5, 0.5, 0.55));
float level = (vPositionW.y - groundFrame.z) * groundFrame.w;
level *= 1.0 + 0.4 * broad.r + 0.15 * middle.r - 0.25 * (baked.b - 0.5);
float steepness = acos(min(normalW.y, 1.0)) * 0.62 - 0.08 + 0.16 * broad.r + 0.14 * middle.r + 0.08 * middle.g + 0.05 * fine.r + 0.25 * (baked.b - 0.5);
vec3 albedo = texture2D(groundPalette, vec2(mix(${SHORE}, 1.0, level), steepness)).rgb;
albedo *= 1.0 + (1.05 - albedo.b) * (0.45 * middle.g + 0.5 * fine.g + 0.3 * fine.r + steepness * (0.5 * middle.b + 0.5 * fine.b));
#ifdef DIFFUSE
albedo = baseColor.rgb;
#endif
vec3 shine = diffuseBase * baked.r + vec3(0.2, 0.28, 0.44) * baked.g * (0.6 + 0.4 * normalW.y);
color.rgb = sqrt(1.0 - exp(-1.45 * albedo * albedo * shine));`,
};

const WGSL = {
  CUSTOM_FRAGMENT_DEFINITIONS: SAMPLERS.map(
    (name) => `var ${name}: texture_2d<f32>;\nvar ${name}Sampler: sampler;`,
  ).join("\n"),
  CUSTOM_FRAGMENT_BEFORE_FOG: `
let groundFrame = uniforms.groundFrame;
let baked = textureSample(groundLight, groundLightSampler, fragmentInputs.vPositionW.xz * groundFrame.xy + 0.5);
let place = fragmentInputs.vPositionW.xz * min(groundFrame.x, groundFrame.y);
let broad = textureSample(groundGrain, groundGrainSampler, place * 4.3).rgb - 0.5;
let middle = textureSample(groundGrain, groundGrainSampler, place * 23.0).rgb - 0.5;
var fine = textureSample(groundGrain, groundGrainSampler, place * 410.0).rgb - 0.5;
fine += 0.8 * (textureSample(groundGrain, groundGrainSampler, place * 3700.0).grb - vec3f(0.5, 0.5, 0.55));
var level = (fragmentInputs.vPositionW.y - groundFrame.z) * groundFrame.w;
level *= 1.0 + 0.4 * broad.r + 0.15 * middle.r - 0.25 * (baked.b - 0.5);
let steepness = acos(min(normalW.y, 1.0)) * 0.62 - 0.08 + 0.16 * broad.r + 0.14 * middle.r + 0.08 * middle.g + 0.05 * fine.r + 0.25 * (baked.b - 0.5);
var albedo = textureSample(groundPalette, groundPaletteSampler, vec2f(mix(${SHORE}, 1.0, level), steepness)).rgb;
albedo *= 1.0 + (1.05 - albedo.b) * (0.45 * middle.g + 0.5 * fine.g + 0.3 * fine.r + steepness * (0.5 * middle.b + 0.5 * fine.b));
#ifdef DIFFUSE
albedo = baseColor.rgb;
#endif
let shine = diffuseBase * baked.r + vec3f(0.2, 0.28, 0.44) * baked.g * (0.6 + 0.4 * normalW.y);
color = vec4f(sqrt(1.0 - exp(-1.45 * albedo * albedo * shine)), color.a);`,
};

/** Colours a Standard material by height and slope, unless it has a diffuse texture, and adds the baked light. */
export class GroundPlugin extends MaterialPluginBase {
  /** One over the width, one over the depth, the height of the shore, and one over the peaks' height above it. */
  readonly frame = new Vector4();
  readonly textures: Record<(typeof SAMPLERS)[number], Texture>;

  constructor(material: StandardMaterial, textures: GroundPlugin["textures"]) {
    super(material, "Ground", 200, {}, true, true);
    this.textures = textures;
  }

  override isCompatible(): boolean {
    return true;
  }

  override getSamplers(samplers: string[]): void {
    samplers.push(...SAMPLERS);
  }

  override getUniforms() {
    return { ubo: [{ name: "groundFrame", size: 4, type: "vec4" }], fragment: "uniform vec4 groundFrame;" };
  }

  override bindForSubMesh(uniforms: UniformBuffer): void {
    uniforms.updateVector4("groundFrame", this.frame);
    for (const name of SAMPLERS) uniforms.setTexture(name, this.textures[name]);
  }

  override getCustomCode(shaderType: string, language?: ShaderLanguage) {
    if (shaderType !== "fragment") return null;
    return language === ShaderLanguage.WGSL ? WGSL : GLSL;
  }
}
