import typescript from "@rollup/plugin-typescript";
import { transform } from "esbuild";
import { CONSTANTS_MODULE, inlineConstants } from "./inlineConstants.mjs";
import { shortNamesOf } from "./privateNames.mjs";

/** A game's minifier cannot know which members are safe to rename, so it is done here. */
function shortenPrivateNames(findNames) {
  let mangleCache;
  return {
    name: "shorten-private-names",
    renderStart: () => void (mangleCache = findNames()),
    renderChunk(code) {
      const mangleProps = new RegExp(`^(${Object.keys(mangleCache).join("|")})$`);
      return transform(code, { mangleProps, mangleCache, sourcemap: true });
    },
  };
}

/** Rollup's options for one ES module a source file, with typings and source maps. Users import only `entries`. */
export function moduleBuild(entries, otherInputs) {
  let program;
  const transformers = (current) => {
    program = current;
    return { before: [inlineConstants] };
  };
  return {
    input: [...entries, ...otherInputs],
    external: (id, importer) => !!importer && !id.startsWith(".") && !id.endsWith(".ts"),
    treeshake: { moduleSideEffects: (id) => id !== CONSTANTS_MODULE },
    onwarn: (warning, warn) => warning.exporter !== CONSTANTS_MODULE && warn(warning),
    output: { dir: "dist", format: "es", preserveModules: true, preserveModulesRoot: "src", sourcemap: true },
    plugins: [
      typescript({ declaration: true, outDir: "dist", inlineSources: true, noEmitOnError: true, transformers }),
      shortenPrivateNames(() => shortNamesOf(program, entries)),
    ],
  };
}
