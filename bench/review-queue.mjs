// How long review's operations take on a long queue, on SQLite:
//   node bench/review-queue.mjs [RECORDS]
// A real run fills the queue from a loopback site, with 100 records on a page. Build first.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { range, scratchFolder, startRun, startSite } from "./support/harness.mjs";
import { loadSource } from "./support/source.mjs";

const PER_PAGE = 100;
const ROUNDS = 20;
const records = Number(process.argv[2] ?? 100_000);
const modules = ["tables", "queue", "editing", "decisions", "relatives"].map((name) => `services/review/${name}.ts`);
const source = await loadSource("review", [...modules, "adapters/state/state-folder.ts"]);

const text = (id) => range(0, 150).map((word) => ((id * 7919 + word * word * 104_729) % 1_000_003).toString(36));
const row = (id) => `<li id="${id}"><h2>Story ${id}</h2><p>${text(id).join(" ")}</p></li>`;
const site = await startSite(({ url }, response) => {
  const first = (Number(url.slice(1)) - 1) * PER_PAGE;
  response.end(
    range(first, first + PER_PAGE)
      .map(row)
      .join(""),
  );
});
const folder = scratchFolder();
writeFileSync(
  path.join(folder, "RDF.xml"),
  `<task id="queue"><filter id="f" in="${site.url}/{page}"><page end="${Math.ceil(records / PER_PAGE)}"/><rows css="li"/>
  <key id="id" css="@id"/><key id="title" css="h2"/><key id="body" css="p" type="html"/></filter>
  <database hashcode="f.id" review="true"/></task>`,
);
const startedAt = performance.now();
const { status, stderr } = await startRun(folder).done;
site.stop();
if (status !== 0) throw new Error(stderr);
console.log(`the run took in ${Math.round((records / (performance.now() - startedAt)) * 1000)} records a second`);

const state = new source.StateFolder(path.join(folder, ".sluice"));
const review = await source.openReview({ db: await state.openServices(), store: state.openStore() });
const fifty = (round) => range(1, 51).map((id) => ({ id: round * 50 + id }));
for (const [name, operation] of Object.entries({
  "the last page of the queue": () => source.listItems(review, { task: "queue", after: records - 60, limit: 50 }),
  "words that match nothing": () => source.listItems(review, { q: "nothing", limit: 50 }),
  "those with duplicates": () => source.listItems(review, { duplicates: true, limit: 50 }),
  counts: () => source.countItems(review),
  "one record": (round) => source.showItem(review, round + 1),
  "its related records": (round) => source.related(review, round + 1),
  "an edit": (round) => source.editItem(review, round + 1, { set: { title: "Edited" } }, "bench"),
  "approving 50": (round) => source.approve(review, fifty(round), "bench"),
})) {
  const times = [];
  for (const round of range(0, ROUNDS)) {
    const before = performance.now();
    await operation(round);
    times.push(performance.now() - before);
  }
  console.log(`${name}: median ${times.sort((a, b) => a - b)[ROUNDS / 2].toFixed(1)} ms`);
}
await review.db.destroy();
await review.store.close();
