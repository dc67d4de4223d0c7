import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { findChromium } from "./chromium.js";
import { serve } from "./server.js";

const require = createRequire(import.meta.url);
const { build } = require("esbuild");
const { chromium } = require("playwright-core");

const PAGES = fileURLToPath(new URL("pages/", import.meta.url));
const SOFTWARE_GPU_FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];
const BLANK_PAGE = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body style="margin: 0">';

const leavesLoopback = ({ protocol, hostname }) =>
  /^https?:$/.test(protocol) && hostname !== "127.0.0.1" && hostname !== "localhost";

async function bundle(moduleName) {
  const { outputFiles } = await build({
    entryPoints: { page: PAGES + moduleName },
    outdir: PAGES,
    write: false,
    bundle: true,
    splitting: true,
    format: "esm",
    loader: { ".wasm": "file" },
    logLevel: "silent",
  });
  return outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]);
}

/**
 * Opens a URL in Chromium, with WebGL2 and WebGPU in software unless `flags` or the setting CHROME_FLAGS says otherwise.
 * The other options go to Playwright's `newPage`.
 * `errors` gathers console errors and uncaught exceptions, `requests` every URL that was asked for, and
 * `outsideRequests` those that would have left loopback, which are aborted.
 */
export async function openUrl(url, { flags = SOFTWARE_GPU_FLAGS, ...pageOptions } = {}) {
  const args = process.env.CHROME_FLAGS?.split(" ") ?? flags;
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  const errors = [];
  const requests = [];
  const outsideRequests = [];
  try {
    const page = await browser.newPage(pageOptions);
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
    page.on("request", (request) => requests.push(request.url()));
    await page.context().route(leavesLoopback, (route) => {
      outsideRequests.push(route.request().url());
      return route.abort();
    });
    await page.goto(url);
    return { page, errors, requests, outsideRequests, close: () => browser.close() };
  } catch (error) {
    await browser.close();
    throw error;
  }
}

/**
 * Bundles `pages/<moduleName>` and opens it on a blank page. Beside what `openUrl` gives, `call(name, ...args)` runs
 * one of the module's exports and resolves to its result, and `files` is the Map of what is served, "/path" to bytes.
 *
 *     const browser = await openPage("formats.js");
 *     browser.files.set("/map.png", bytes);
 *     const { heights } = await browser.call("load", "/map.png");
 *     await browser.close();
 */
export async function openPage(moduleName, pageOptions) {
  const files = new Map([["/index.html", BLANK_PAGE], ...(await bundle(moduleName))]);
  const server = await serve(files);
  const opened = await openUrl(server.origin, pageOptions).catch(async (error) => {
    await server.close();
    throw error;
  });
  return {
    ...opened,
    files,
    call: (name, ...args) =>
      opened.page.evaluate(async ([name, args]) => (await import("/page.js"))[name](...args), [name, args]),
    close: () => Promise.all([opened.close(), server.close()]),
  };
}
