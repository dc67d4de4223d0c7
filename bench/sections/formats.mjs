import { benchFormats } from "../formats.mjs";

/** Each loader, on files that it writes for itself. */
export async function run({ report, sizes = [257, 1025] }) {
  report.table("readers", "Reading a file into heights, beside its decoder alone", await benchFormats(sizes));
}
