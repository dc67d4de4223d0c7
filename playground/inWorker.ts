import type { ProgressOptions } from "babylon-terrain-lod";
import type { Jobs } from "./worker.js";

/** Runs a job of `worker.ts` on a thread of its own, which ends with it. */
export function inWorker<Job extends keyof Jobs>(
  job: Job,
  input: Parameters<Jobs[Job]>[0],
  { onProgress, signal }: ProgressOptions = {},
): Promise<ReturnType<Jobs[Job]>> {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  return new Promise<ReturnType<Jobs[Job]>>((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(signal.reason));
    worker.onmessage = ({ data }) => ("result" in data ? resolve(data.result) : onProgress?.(data.share));
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error(event.message ?? "The worker could not be loaded."));
    };
    worker.postMessage({ job, input });
  }).finally(() => worker.terminate());
}
