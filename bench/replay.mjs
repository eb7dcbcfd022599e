// Crawls the race's site on loopback with and without an archive, and replays the archive.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { SLUICE, sluicebox } from "./race/contestants.mjs";
import { median, startSite, timeProcess } from "./race/measure.mjs";

const { values: options } = parseArgs({
  options: {
    folder: { type: "string", default: "/usr/share/doc/postgresql-doc-15/html" },
    pages: { type: "string", default: "5000" },
    rounds: { type: "string", default: "3" },
  },
});
const total = Number(options.pages);
const site = await startSite({ folder: options.folder, total });
const scratch = mkdtempSync(path.join(tmpdir(), "sluice-replay-"));
const plain = path.join(import.meta.dirname, "race/css.xml");
const archiving = path.join(scratch, "archiving.xml");
writeFileSync(archiving, readFileSync(plain, "utf8").replace("<http ", '<http archive="1d" '));

/** Each run has a state of its own, so a replay publishes every record as a crawl does. */
async function time(rule, folder, ...flags) {
  const state = path.join(folder, ".sluice");
  const command = [process.execPath, SLUICE, "run", rule, "--param", `start=${site.start}`, "--state", state];
  const { seconds } = await timeProcess([...command, ...flags]);
  const records = sluicebox("css").records(folder);
  const { requests } = await site.tally();
  if (records.length !== total) throw new Error(`${records.length} of ${total} records were stored`);
  return { seconds, requests, values: records.map((record) => JSON.stringify(record)).sort() };
}

const rounds = [];
try {
  while (rounds.length < Number(options.rounds)) {
    const [first, second, third] = [1, 2, 3].map(() => mkdtempSync(path.join(scratch, "run-")));
    const crawl = await time(plain, first);
    const archived = await time(archiving, second);
    cpSync(path.join(second, ".sluice/archive"), path.join(third, ".sluice/archive"), { recursive: true });
    const replay = await time(archiving, third, "--replay");
    if (replay.requests > 0) throw new Error(`the replay sent ${replay.requests} requests`);
    if (String(replay.values) !== String(crawl.values)) throw new Error("the replay's records differ from the crawl's");
    rounds.push({ crawl: crawl.seconds, "crawl with an archive": archived.seconds, replay: replay.seconds });
  }
} finally {
  site.stop();
  rmSync(scratch, { recursive: true, force: true });
}
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
console.log(`${total} pages, whole process, median of ${rounds.length}`);
for (const name of Object.keys(rounds[0]))
  console.log(`  ${name}: ${Math.round(total / median(rounds.map((round) => round[name])))} pages/s`);
