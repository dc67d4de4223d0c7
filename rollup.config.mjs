import { rmSync } from "node:fs";
import typescript from "@rollup/plugin-typescript";

rmSync("dist", { recursive: true, force: true });

export default {
  input: ["src/index.ts"],
  external: (id) => /^[@\w]/.test(id) && !id.startsWith("src/"),
  output: { dir: "dist", format: "es", preserveModules: true, preserveModulesRoot: "src" },
  plugins: [typescript({ declaration: true, outDir: "dist" })],
};
