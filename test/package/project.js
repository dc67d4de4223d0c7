import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MINUTES = 60_000;

// In a git hook, GIT_DIR and its like would point the copy's commands at the real repository.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|INDEX|WORK)/.test(name)));

/** Resolves to what the program prints, and rejects with it if the program fails. */
export const run = (cwd, program, ...args) =>
  new Promise((resolve, reject) =>
    execFile(program, args, { cwd, env, maxBuffer: 2 ** 26 }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    ),
  );

export const tool = (name) => join(ROOT, "node_modules/.bin", name);

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Commits the work tree as it stands to a new repository, which borrows the checkout's node_modules to build. */
export async function copyRepository(folder) {
  const paths = (await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
  for (const path of paths) if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(folder, path));
  // An install from git then runs our build once, and none of the tools' own install scripts.
  writeFiles(folder, { ".npmrc": "ignore-scripts=true\n" });
  await run(folder, "git", "init");
  await run(folder, "git", "add", ".");
  const settings = ["user.name=test", "user.email=", "commit.gpgsign=false"].flatMap((setting) => ["-c", setting]);
  await run(folder, "git", ...settings, "commit", "--quiet", "--message", "Copy");
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
}

export async function installGame(folder, ...packages) {
  writeFiles(folder, { "package.json": '{ "private": true, "type": "module" }' });
  await run(folder, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...packages);
}

/** The compiler's complaints about these files and about our typings. Other packages' typings are their own affair. */
export async function typeErrors(folder, files) {
  const compilerOptions = { strict: true, noEmit: true, target: "ES2022", module: "NodeNext", types: [] };
  writeFiles(folder, { "tsconfig.check.json": JSON.stringify({ compilerOptions, files }) });
  const printed = await run(folder, tool("tsc"), "-p", "tsconfig.check.json").catch(({ message }) => {
    if (!message.includes("error TS")) throw new Error(message);
    return message;
  });
  const isForeign = (line) => /^[^(]*node_modules\/(?!babylon-terrain-lod\/)/.test(line);
  return printed.split("\n").filter((line) => line.includes("error TS") && !isForeign(line));
}
