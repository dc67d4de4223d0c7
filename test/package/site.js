import { createRequire } from "node:module";
import { basename } from "node:path";
import { decode } from "fast-png";
import { openUrl } from "../browser/harness.js";
import { serve } from "../browser/server.js";

const { build } = createRequire(import.meta.url)("esbuild");

const PAGE = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
  <body style="margin: 0"><canvas style="width: 100vw; height: 100vh; display: block"></canvas>`;

/** Serves `files` beside a page with a canvas and `tags`, and resolves to what `visit` does with it. */
export async function visitSite(tags, files, visit) {
  const server = await serve(new Map([["/index.html", PAGE + tags], ...files]));
  let browser;
  try {
    browser = await openUrl(server.origin, { viewport: { width: 320, height: 200 } });
    browser.page.setDefaultTimeout(0);
    const result = await visit(browser.page, browser.errors);
    expect([...browser.errors, ...browser.outsideRequests]).toEqual([]);
    return result;
  } finally {
    await Promise.all([browser?.close(), server.close()]);
  }
}

/** Bundles a game as for release, which drops every module that says it has no side effects and is not used. */
export async function visitGame(entry, files, visit) {
  const { outputFiles } = await build({
    entryPoints: { game: entry },
    outdir: "site",
    write: false,
    bundle: true,
    minify: true,
    splitting: true,
    format: "esm",
    logLevel: "silent",
  });
  const bundled = outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]);
  return visitSite('<script type="module" src="/game.js"></script>', [...bundled, ...files], visit);
}

/** Waits for an error, or until the page shows lit relief, and resolves to the number of shades in the picture. */
export async function shadesOnceDrawn(page, errors, enough) {
  let shades = 0;
  while (shades < enough && errors.length === 0) {
    const { data, channels } = decode(await page.screenshot());
    shades = new Set(data.filter((_, at) => at % channels === 0)).size;
  }
  return shades;
}
