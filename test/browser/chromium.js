import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome.exe"];

/** The path of Chrome or Chromium: CHROME_PATH, then PATH, then Playwright's own; undefined if there is none. */
export function findChromium() {
  const { CHROME_PATH, PATH = "" } = process.env;
  if (CHROME_PATH) {
    if (!existsSync(CHROME_PATH)) throw new Error(`CHROME_PATH is ${CHROME_PATH}, which does not exist.`);
    return CHROME_PATH;
  }
  const onPath = PROGRAMS.flatMap((program) => PATH.split(delimiter).map((folder) => join(folder, program)));
  return onPath.find(existsSync) ?? [require("playwright-core").chromium.executablePath()].find(existsSync);
}

/** Ubuntu is left out: its package only points to a snap. Without root, sudo is tried, but never asks for a password. */
function installDebianPackage() {
  if (spawnSync("grep", ["-qx", "ID=debian", "/etc/os-release"]).status !== 0) return false;
  const [program, ...prefix] = [...(process.getuid() === 0 ? [] : ["sudo", "-n"]), "env"];
  const apt = (...words) =>
    spawnSync(program, [...prefix, "DEBIAN_FRONTEND=noninteractive", "apt-get", ...words], { stdio: "inherit" });
  return apt("update").status === 0 && apt("install", "-y", "--no-install-recommends", "chromium").status === 0;
}

function installPlaywrightBuild() {
  const cli = join(dirname(require.resolve("playwright-core/package.json")), "cli.js");
  const libraries = process.getuid?.() === 0 ? ["--with-deps"] : [];
  execFileSync(process.execPath, [cli, "install", ...libraries, "--no-shell", "chromium"], { stdio: "inherit" });
}

/** Jest's global setup: it runs once, so that parallel test files do not race to install a browser. */
export default function ensureChromium() {
  if (findChromium()) return;
  console.log("\nInstalling Chromium for the browser tests. Set CHROME_PATH to use one that you have.");
  if (!installDebianPackage()) installPlaywrightBuild();
}
