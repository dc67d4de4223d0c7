import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  resolve: { tsconfigPaths: true },
  worker: { format: "es" },
  build: { target: "es2022", chunkSizeWarningLimit: 2500, reportCompressedSize: false },
});
