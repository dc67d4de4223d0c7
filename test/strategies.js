/** Every suite that speaks of "a terrain" runs over all of these. */
export const STRATEGIES = ["roam", "roettger", "diamond"];
