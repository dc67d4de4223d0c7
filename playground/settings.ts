/** A setting's default, with its choices or its range. One with neither is a switch. */
interface Rule<Value> {
  initial: Value;
  choices?: readonly Value[];
  min?: number;
  max?: number;
  step?: number;
}

const oneOf = <const Value>(initial: Value, choices: readonly Value[]): Rule<Value> => ({ initial, choices });
const range = (initial: number, min: number, max: number, step: number): Rule<number> => ({ initial, min, max, step });
const toggle = (initial: boolean): Rule<boolean> => ({ initial });

export const RULES = {
  strategy: oneOf("roam", ["roam", "roettger", "diamond"]),
  maxPixelError: range(2, 0, 20, 0.1),
  maxTriangles: range(500_000, 100, 1_000_000, 1),
  timeBudgetMs: range(2, 0.1, 30, 0.1),
  morphDurationMs: range(250, 0, 3000, 1),

  fog: toggle(false),
  fullDetail: toggle(false),
  lineOfSight: toggle(false),
  backFaces: range(1, 1, 20, 0.5),
  silhouettes: range(1, 1, 8, 0.5),
  normals: range(0, 0, 5, 0.1),

  camera: oneOf("tour", ["tour", "fly", "walk", "orbit"]),
  coloring: oneOf("none", ["none", "depth", "error", "cull"]),
  wireframe: toggle(false),
  frozen: toggle(false),
  compare: toggle(false),

  size: oneOf<number>(2049, [129, 257, 513, 1025, 2049, 4097, 8193]),
  seed: range(1, 0, 9999, 1),
  water: toggle(true),
  engine: oneOf("webgl2", ["webgl2", "webgpu"]),
};

export type Settings = { [Name in keyof typeof RULES]: (typeof RULES)[Name]["initial"] };

const ALL_RULES = Object.entries<Rule<unknown>>(RULES);

function parse(text: string, { initial, choices, min, max, step }: Rule<unknown>): unknown {
  if (typeof initial === "boolean") choices = [true, false];
  if (choices) {
    const choice = choices.find((value) => String(value) === text);
    if (choice === undefined) throw new Error(`one of ${choices.join(", ")}`);
    return choice;
  }
  const value = text.trim() === "" ? NaN : Number(text);
  if (value >= min! && value <= max! && (step !== 1 || Number.isInteger(value))) return value;
  throw new Error(`a ${step === 1 ? "whole " : ""}number from ${min} to ${max}`);
}

/** The settings in a URL's query. A bad one takes its default, and is named among the problems. */
export function readSettings(query: string): { settings: Settings; problems: string[] } {
  const parameters = new URLSearchParams(query);
  const settings: Record<string, unknown> = {};
  const problems = [];
  for (const [name, rule] of ALL_RULES) {
    const text = parameters.get(name);
    settings[name] = rule.initial;
    try {
      if (text !== null) settings[name] = parse(text, rule);
    } catch (error) {
      problems.push(`The URL's ${name} must be ${(error as Error).message}, not "${text}". Using ${rule.initial}.`);
    }
  }
  return { settings: settings as Settings, problems };
}

/** Puts the settings that are not at their defaults in the address bar, and leaves the rest of the URL alone. */
export function writeSettings(settings: Settings): void {
  const url = new URL(location.href);
  for (const [name, { initial }] of ALL_RULES) {
    const value = settings[name as keyof Settings];
    if (value === initial) url.searchParams.delete(name);
    else url.searchParams.set(name, String(typeof value === "number" ? +value.toFixed(4) : value));
  }
  history.replaceState(null, "", url);
}
