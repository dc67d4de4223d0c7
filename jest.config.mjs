export default {
  roots: ["test"],
  testMatch: ["**/*.test.js"],
  testTimeout: 120_000,
  globalSetup: "./test/browser/chromium.js",
  extensionsToTreatAsEsm: [".ts"],
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
  transform: { "\\.ts$": ["ts-jest", { useESM: true }] },
};
