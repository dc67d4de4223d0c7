import { openPage } from "./harness.js";

let browser;
beforeAll(async () => (browser = await openPage("harness.js")));
afterAll(() => browser.close());

test("the browser has WebGL2 and WebGPU", async () => {
  expect(await browser.call("graphics")).toEqual({ webgl2: true, webgpu: true });
});

test("console errors are recorded", async () => {
  await browser.call("complain", "out of order");
  expect(browser.errors).toEqual(["out of order"]);
});
