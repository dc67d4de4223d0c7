import { decode } from "fast-png";
import { openUrl } from "../browser/harness.js";

/** Waits are for a state, and this is only how long a broken page may take to fail. */
const PATIENCE_MS = 100_000;
const SMALL_AND_STILL = { size: 129, camera: "fly", timeBudgetMs: 30, morphDurationMs: 0 };

/** Opens the playground and returns what a user can do to it. The page's `scene` and `terrain` are globals. */
export async function visit(site, settings = {}, pageOptions = {}) {
  const query = new URLSearchParams({ ...SMALL_AND_STILL, ...settings });
  const browser = await openUrl(`${site.url}?${query}`, { viewport: { width: 720, height: 480 }, ...pageOptions });
  const { page } = browser;
  page.setDefaultTimeout(PATIENCE_MS);
  const until = (condition, argument) => page.waitForFunction(condition, argument, { polling: 100 });
  const untilIdle = () => until(() => window.terrain?.stats.triangles > 0 && document.getElementById("task").hidden);
  const user = {
    ...browser,
    until,
    untilIdle,
    /** Gives the terrain all the frames that it asks for. */
    async untilSettled() {
      const frame = await page.evaluate(() => window.scene.getFrameId());
      await until(
        (frame) => window.scene.getFrameId() > frame + 1 && window.terrain.stats.isSettled && window.scene.isReady(),
        frame,
      );
    },
    untilText: (id, text) => until(([id, text]) => document.getElementById(id).innerText.includes(text), [id, text]),
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    async type(label, text) {
      await page.getByLabel(label, { exact: true }).fill(text);
      await page.keyboard.press("Enter");
    },
    choose: (label, option) => page.getByLabel(label, { exact: true }).selectOption({ label: option }),
    drop: (name, bytes) =>
      page.evaluate(
        ([name, bytes]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
          document
            .getElementById("canvas")
            .dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        },
        [name, [...bytes]],
      ),
    heights: () => page.evaluate(() => [...window.terrain.heightField.heights]),
    eye: () => page.evaluate(() => window.scene.activeCameras[0].globalPosition.asArray()),
    /** The share of the scene's pixels whose red, green and blue pass a test. */
    async shareOfPixels(test) {
      const { data, channels, width, height } = decode(
        await page.screenshot({ style: "body > :not(canvas) { opacity: 0 }" }),
      );
      let count = 0;
      for (let at = 0; at < data.length; at += channels) if (test(data[at], data[at + 1], data[at + 2])) count++;
      return count / (width * height);
    },
  };
  await untilIdle().catch(async (error) => {
    await browser.close();
    throw new Error(browser.errors.join("\n"), { cause: error });
  });
  return user;
}
