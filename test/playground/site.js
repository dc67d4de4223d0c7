import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "../browser/server.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

/** Builds the playground, and serves it from a folder of the site, where only relative paths work. */
export async function servePlayground() {
  const folder = mkdtempSync(join(tmpdir(), "playground-"));
  const files = new Map();
  try {
    const command = ["node_modules/vite/bin/vite.js", "build", "playground", "--outDir", folder, "--logLevel", "error"];
    execFileSync(process.execPath, command, { cwd: ROOT, env: { ...process.env, NODE_ENV: "production" } });
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (entry.isFile()) files.set(`/demo/${relative(folder, path).replaceAll(sep, "/")}`, readFileSync(path));
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  const server = await serve(files);
  return { url: `${server.origin}/demo/index.html`, origin: server.origin, close: server.close };
}
