// Crawlee's entry in the race: an in-memory queue, and JSON Lines out.
import { createWriteStream } from "node:fs";
import { CheerioCrawler, Configuration, log } from "@crawlee/cheerio";

const [start, file] = process.argv.slice(2);
const out = createWriteStream(file);
log.setLevel(log.LEVELS.ERROR);

const crawler = new CheerioCrawler(
  {
    minConcurrency: 32,
    maxConcurrency: 32,
    useSessionPool: false,
    persistCookiesPerSession: false,
    async requestHandler({ request, $, enqueueLinks }) {
      if (request.label !== "page") {
        await enqueueLinks({ selector: "a.next" });
        await enqueueLinks({ selector: "a.item", label: "page" });
        return;
      }
      const text = $("p")
        .toArray()
        .map((paragraph) => $(paragraph).text());
      const record = {
        url: request.url,
        title: $("title").first().text(),
        heading: $("h1, h2").first().text(),
        text: text.join("\n"),
      };
      out.write(`${JSON.stringify(record)}\n`);
    },
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run([start]);
out.end();
