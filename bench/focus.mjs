// How many relevant pages a focused crawl's first 100 hold, beside a breadth-first crawl's: node bench/focus.mjs [SET]
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { TOPICS } from "./focus-topics.mjs";
import { scratchFolder, startRun, startSite } from "./support/harness.mjs";

const MANUAL = "/usr/share/doc/postgresql-doc-15/html";
const BUDGET = 100;
const TARGET = 3;

const sets = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TOPICS);
if (!existsSync(MANUAL) || sets.some((name) => !Object.hasOwn(TOPICS, name))) {
  console.error(
    `usage: node bench/focus.mjs [${Object.keys(TOPICS).join("|")}], after apt-get install postgresql-doc-15`,
  );
  process.exit(2);
}

const scratch = scratchFolder();
const names = readdirSync(MANUAL).filter((name) => name.endsWith(".html"));
const pages = new Map(names.map((name) => [name, readFileSync(path.join(MANUAL, name), "utf8")]));
const parents = new Map(names.map((name) => [name, /accesskey="u" href="([^"#]+)/.exec(pages.get(name))?.[1]]));

/** A page is in a chapter if its "Up" links lead there. */
const isIn = (chapters, name) => name !== undefined && (chapters.includes(name) || isIn(chapters, parents.get(name)));

/** The first pages that a crawl asks the server for. One request at a time keeps their order exact. */
async function crawl(follow) {
  const asked = [];
  let run;
  const site = await startSite((request, response) => {
    const name = request.url.slice(1);
    if (!pages.has(name)) return response.writeHead(404).end();
    if (asked.push(name) > BUDGET) run.child.kill("SIGKILL");
    response.end(pages.get(name));
  });
  const folder = mkdtempSync(path.join(scratch, "crawl-"));
  const filter = `<filter id="page" in="${site.url}/index.html">${follow}<key id="title" css="title"/></filter>`;
  writeFileSync(path.join(folder, "RDF.xml"), `<task id="focus"><http concurrency="1"/>${filter}</task>`);
  run = startRun(folder);
  const { stderr } = await run.done;
  site.stop();
  if (asked.length < BUDGET) throw new Error(`the crawl ended after ${asked.length} pages:\n${stderr}`);
  return asked.slice(0, BUDGET);
}

// With a depth, one level ends before the next begins.
const breadthFirst = await crawl('<follow depth="99"/>');
for (const set of sets) {
  const rows = [];
  for (const { topic, chapters } of TOPICS[set]) {
    const focused = await crawl(`<follow topic="${topic}" count="${BUDGET}"/>`);
    const relevantIn = (list) => list.filter((name) => isIn(chapters, name)).length;
    const row = {
      topic,
      relevant: relevantIn(names),
      "breadth-first": relevantIn(breadthFirst),
      focused: relevantIn(focused),
      "focused, first 25": relevantIn(focused.slice(0, 25)),
    };
    rows.push({ ...row, met: row.focused >= TARGET * Math.max(1, row["breadth-first"]) });
  }
  console.log(`${set}: relevant pages among the first ${BUDGET} of ${names.length}`);
  console.table(rows);
  if (rows.some(({ met }) => !met)) process.exitCode = 1;
}
