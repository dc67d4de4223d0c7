export { TerrainDebugView, type TerrainDebugOptions } from "./terrainDebugView.js";
export type { DebugColoring, LegendEntry } from "./colorings.js";
