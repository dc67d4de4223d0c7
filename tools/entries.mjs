import { readFileSync } from "node:fs";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));

/** The source file of each module that a user can import. */
export const ENTRIES = Object.values(exports).map((paths) => paths.default.replace(/^\.\/dist(.*)\.js$/, "src$1.ts"));
