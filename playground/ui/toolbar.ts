import type { Settings } from "../settings.js";
import { byId, element } from "./dom.js";

const IS_TOUCH = matchMedia("(pointer: coarse)").matches;
const DIG = `${IS_TOUCH ? "Tap" : "Click"} to dig`;
const ORBIT = `Drag to turn · ${IS_TOUCH ? "Pinch" : "Scroll"} to zoom`;
const HELP = {
  tour: IS_TOUCH ? `Drag to fly · ${DIG}` : `Drag or press W to fly · ${DIG} · Drop a height map here`,
  fly: IS_TOUCH
    ? `Drag to look · ${DIG}`
    : `Drag to look · W A S D, Q E to move · Shift to hurry · ${DIG} · B throws a ball`,
  walk: IS_TOUCH ? `Drag to look · ${DIG}` : `Drag to look · W A S D to walk · Shift to run · ${DIG} · B throws a ball`,
  orbit: `${ORBIT} · ${DIG}`,
  frozen: `The level of detail is frozen, and you see it from outside · ${ORBIT}`,
};

/** The buttons along the bottom. Returns a function that brings them up to date with the settings. */
export function createToolbar(
  settings: Settings,
  change: (changes: Partial<Settings>) => void,
  actions: Record<string, () => void>,
): () => void {
  const states = new Map<HTMLElement, () => boolean>();
  const button = (title: string, onclick: () => void, isPressed?: () => boolean) => {
    const made = element("button", { onclick }, title);
    if (isPressed) states.set(made, isPressed);
    return made;
  };
  const camera = (title: string, camera: Settings["camera"]) =>
    button(
      title,
      () => change({ camera, frozen: false }),
      () => settings.camera === camera,
    );
  const coloring = (title: string, coloring: Settings["coloring"]) =>
    button(
      title,
      () => change({ coloring }),
      () => settings.coloring === coloring,
    );
  const toggle = (title: string, name: "wireframe" | "frozen" | "compare") =>
    button(
      title,
      () => change({ [name]: !settings[name] }),
      () => settings[name],
    );

  const groups = [
    [camera("Tour", "tour"), camera("Fly", "fly"), camera("Walk", "walk"), camera("Orbit", "orbit")],
    [coloring("Natural", "none"), coloring("Depth", "depth"), coloring("Error", "error"), coloring("Culling", "cull")],
    [toggle("Wireframe", "wireframe"), toggle("Freeze", "frozen"), toggle("Compare", "compare")],
    Object.entries(actions).map(([title, action]) => button(title, action)),
  ];
  byId("toolbar").append(...groups.map((buttons) => element("div", { className: "card" }, ...buttons)));

  return () => {
    for (const [made, isPressed] of states) made.ariaPressed = String(isPressed());
    byId("help").textContent = HELP[settings.frozen ? "frozen" : settings.camera];
    document.body.classList.toggle("steerable", !settings.frozen && ["fly", "walk"].includes(settings.camera));
  };
}
