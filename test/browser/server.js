import { createServer } from "node:http";
import { extname } from "node:path";

const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

/** Serves `files`, a Map from "/path" to text or bytes, on loopback. The map may be changed while it is served. */
export async function serve(files) {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const path = pathname === "/" ? "/index.html" : decodeURIComponent(pathname);
    const body = files.get(path);
    response.statusCode = body === undefined ? 404 : 200;
    response.setHeader("Content-Type", CONTENT_TYPES[extname(path)] ?? "application/octet-stream");
    response.end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
