import { readFileSync, rmSync } from "node:fs";
import { moduleBuild } from "./tools/moduleBuild.mjs";
import { scriptBuild } from "./tools/scriptBuild.mjs";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = Object.values(exports).flatMap(({ types }) => types?.replace(/^\.\/dist(.*)\.d\.ts$/, "src$1.ts") ?? []);

rmSync("dist", { recursive: true, force: true });

// The scripts are made from the modules, so those come first.
export default [
  moduleBuild(entries, ["src/formats/heavyReadersFromScript.ts"]),
  scriptBuild({
    input: "dist/index.js",
    file: "dist/babylon-terrain-lod.min.js",
    name: "TerrainLod",
    standIns: { "./heavyReaders.js": "dist/formats/heavyReadersFromScript.js" },
  }),
  scriptBuild({
    input: "dist/formats/heavyReaders.js",
    file: "dist/babylon-terrain-lod.formats.min.js",
    name: "TerrainLodFormats",
  }),
];
