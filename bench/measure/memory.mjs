import { GCProfiler, getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

/** The bytes still in use: `all`, and those in typed `arrays`, which compiled code coming and going does not blur. */
export function heldBytes() {
  // The second collection waits for the first to finish freeing typed arrays.
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return { all: heapUsed + arrayBuffers, arrays: arrayBuffers };
}

/** The bytes that `work` allocates on the heap: its growth, plus whatever was collected meanwhile. */
export function allocatedBytes(work) {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  work();
  let bytes = getHeapStatistics().used_heap_size - before;
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  return bytes;
}
