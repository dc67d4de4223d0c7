import type { ProgressOptions } from "babylon-terrain-lod";
import { byId } from "./dom.js";

const message = byId("message");
const task = byId("task");
let running: AbortController | undefined;
let fading: number | undefined;

message.querySelector("button")!.onclick = clearMessage;

export function clearMessage(): void {
  message.hidden = true;
}

/** The message stays until it is closed, or for the time given. */
export function showMessage(text: string, durationMs?: number): void {
  clearTimeout(fading);
  Object.assign(message, { hidden: false, className: "card" });
  message.querySelector("span")!.textContent = text;
  if (durationMs) fading = setTimeout(clearMessage, durationMs);
}

/** Adds to an error that is still shown, so that none goes unread. */
export function showError(text: string): void {
  const shown =
    !message.hidden && message.classList.contains("error") ? message.querySelector("span")!.textContent : "";
  showMessage(shown.includes(text) ? shown : `${shown}\n${text}`.trim());
  message.classList.add("error");
}

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Runs work behind the progress bar, in place of any that is still running. A failure becomes a message. */
export async function runTask(
  title: string,
  work: (progress: Required<ProgressOptions>) => Promise<void>,
): Promise<void> {
  running?.abort();
  const { signal } = (running = new AbortController());
  const bar = task.querySelector("progress")!;
  task.querySelector("span")!.textContent = `${title}…`;
  bar.removeAttribute("value");
  task.hidden = false;
  try {
    await work({ signal, onProgress: (share) => void (signal.aborted || (bar.value = share)) });
  } catch (error) {
    if (!signal.aborted) showError(`${title} failed. ${reasonOf(error)}`);
  }
  if (!signal.aborted) task.hidden = true;
}
