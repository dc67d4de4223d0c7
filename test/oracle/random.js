/** A seeded source of numbers (mulberry32), with the few draws that the tests need. */
export function randomOf(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (low, high) => low + (high - low) * next();
  const whole = (low, high) => Math.floor(between(low, high + 1));
  return { next, between, whole, pick: (choices) => choices[whole(0, choices.length - 1)] };
}

export const seeds = (count, first = 1) => Array.from({ length: count }, (_, i) => first + i);
