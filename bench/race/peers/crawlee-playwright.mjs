// Crawlee's entry in the browsers' race: the same Chromium, as many pages at once, and no pictures or fonts either.
import { execFileSync } from "node:child_process";
import { createWriteStream } from "node:fs";
import { Configuration, log, PlaywrightCrawler } from "@crawlee/playwright";

const [start, file] = process.argv.slice(2);
const out = createWriteStream(file);
log.setLevel(log.LEVELS.ERROR);
const executablePath = process.env.SLUICE_CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

const crawler = new PlaywrightCrawler(
  {
    minConcurrency: 4,
    maxConcurrency: 4,
    useSessionPool: false,
    persistCookiesPerSession: false,
    launchContext: { launchOptions: { executablePath, args: ["--disable-gpu"] } },
    browserPoolOptions: { useFingerprints: false },
    preNavigationHooks: [
      ({ blockRequests }, navigation) => {
        navigation.waitUntil = "commit";
        return blockRequests();
      },
    ],
    async requestHandler({ request, page, enqueueLinks }) {
      if (request.label !== "page") {
        await page.waitForLoadState("domcontentloaded");
        await enqueueLinks({ selector: "a.next" });
        await enqueueLinks({ selector: "a.item", label: "page" });
        return;
      }
      await page.waitForSelector("body.ready", { state: "attached" });
      const values = await page.evaluate(`({
        title: document.title,
        heading: document.querySelector("h1, h2")?.textContent,
        text: [...document.querySelectorAll("p")].map((paragraph) => paragraph.textContent).join("\\n"),
      })`);
      out.write(`${JSON.stringify({ url: request.url, ...values })}\n`);
    },
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run([start]);
out.end();
