import type { LoadHeightFieldOptions } from "babylon-terrain-lod";
import type { FolderApi, Pane } from "tweakpane";
import { byId } from "../ui/dom.js";

export type FileUse = "terrain" | "drape" | "model";

const NUMBERS = {
  width: "Width",
  depth: "Depth",
  minHeight: "Black is at",
  maxHeight: "White is at",
  heightScale: "Height scale",
  noDataValue: "No-data value",
  columns: "RAW columns",
  rows: "RAW rows",
};
const CHOICES = {
  bitDepth: ["RAW bits", [8, 16, 32]],
  byteOrder: ["RAW order", ["little", "big"]],
  encoding: ["Tile encoding", ["terrain-rgb", "terrarium"]],
  cellUnit: ["Cell unit", ["metres", "feet", "degrees"]],
} as const;
const SWITCHES = { flipRows: "Flip rows", smooth: "Smooth 8 bits" };

/** The panel's fields for what a file does not say. An empty one leaves it to the file. */
export class FileFields {
  private readonly values: Record<string, string | number | boolean> = { use: "terrain" };
  private readonly pane: Pane;
  private readonly folder: FolderApi;

  constructor(pane: Pane, onApply: () => void) {
    this.pane = pane;
    const folder = (this.folder = pane.addFolder({ title: "Your file", expanded: false }));
    const add = (name: string, label: string, options?: Record<string, unknown>) => {
      folder.addBinding(this.values, name, { label, options }).element.querySelector("input, select")!.ariaLabel =
        label;
    };
    this.fill("terrain", {});
    folder.addButton({ title: "Choose a file…" }).on("click", () => byId("file").click());
    add("use", "Use as", { Terrain: "terrain", "Picture to drape": "drape", "Model on the ground": "model" });
    for (const [name, label] of Object.entries(NUMBERS)) add(name, label);
    for (const [name, [label, choices]] of Object.entries(CHOICES)) {
      add(name, label, { "From the file": "", ...Object.fromEntries(choices.map((choice) => [choice, choice])) });
    }
    for (const [name, label] of Object.entries(SWITCHES)) add(name, label);
    folder.addButton({ title: "Apply" }).on("click", onApply);
  }

  get use(): FileUse {
    return this.values.use as FileUse;
  }

  /** Throws if a field that takes a number holds something else. */
  get options(): LoadHeightFieldOptions {
    const { values } = this;
    const options: Record<string, unknown> = {};
    for (const [name, label] of Object.entries(NUMBERS)) {
      if (String(values[name]).trim() === "") continue;
      options[name] = Number(values[name]);
      if (Number.isNaN(options[name])) throw new Error(`"${label}" must be a number or empty, not "${values[name]}".`);
    }
    for (const name of Object.keys({ ...CHOICES, ...SWITCHES })) if (values[name]) options[name] = values[name];
    return options;
  }

  fill(use: FileUse, options: LoadHeightFieldOptions): void {
    const given = options as Record<string, string | number | boolean>;
    this.values.use = use;
    for (const name in NUMBERS) this.values[name] = String(given[name] ?? "");
    for (const name in CHOICES) this.values[name] = given[name] ?? "";
    for (const name in SWITCHES) this.values[name] = given[name] ?? false;
    this.folder.refresh();
  }

  /** Opens the folder, and closes the others to make room. */
  reveal(): void {
    for (const folder of this.pane.children as FolderApi[]) folder.expanded = folder.title === this.folder.title;
  }
}
