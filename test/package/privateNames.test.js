import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import ts from "typescript";
import { shortNamesOf } from "../../tools/privateNames.mjs";
import { writeFiles } from "./project.js";

const FILES = {
  "engine.d.ts": "export declare class Base { sharedWithEngine: number; e: number }",
  "index.ts": 'export { Face, type Context } from "./library";',
  "library.ts": `
    import { Base } from "./engine";
    class Reached {
      /** @internal */
      inner = 0;
      private secret = 0;
      visible = 0;
    }
    class Returned { result = 0; }
    class Worker {
      constructor(readonly parameter = 0) {}
      sharedWithEngine = 0; spelled = 0; inLiteral = 0; untyped = 0; indexed = 0; length = 0;
      work() {}
    }
    export interface Context { reached: Reached[]; make(): Promise<Returned>; }
    export class Face extends Base { private worker = new Worker(); }
    export const uses = (any: any, table: Record<string, number>) => {
      const { indexed } = table;
      return ["spelled", { inLiteral: 1 }, any.untyped, indexed];
    };`,
};

test("the build renames the members that nothing else can name, and no other", () => {
  const folder = mkdtempSync(join(tmpdir(), "names-"));
  writeFiles(folder, FILES);
  const entries = [join(folder, "index.ts")];
  const names = shortNamesOf(ts.createProgram(entries, { lib: ["lib.es2022.d.ts"], types: [] }), entries);
  rmSync(folder, { recursive: true });

  expect(Object.keys(names).sort()).toEqual(["inner", "parameter", "secret", "work"]);
  expect(new Set(Object.values(names)).size).toBe(4);
  expect(Object.values(names)).not.toContain("e");
});
