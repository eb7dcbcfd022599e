// Crawls real pages with notices among them, and counts false alarms and the notices that were caught.
// It needs Debian's postgresql-doc-15 and debian-handbook.       node bench/suspects.mjs [--share 0.03]
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { scratchFolder, startRun, startSite } from "./support/harness.mjs";
import { noticeFor, NOTICES } from "./support/notices.mjs";
import { loadSource } from "./support/source.mjs";

const { values: flags } = parseArgs({ options: { share: { type: "string", default: "0.05" } } });
const HANDBOOK = "/usr/share/doc/debian-handbook/html";
/** Several of each site's keys are absent from many of its pages. */
const SITES = [
  {
    name: "manual",
    folders: ["/usr/share/doc/postgresql-doc-15/html"],
    keys: { title: "h1, h2", text: "p", code: "pre", table: "table.table", up: "a[accesskey=u]@href" },
    content: /(?<=<hr ?\/?><\/div>)[^]*(?=<div class="navfooter">)/,
  },
  {
    name: "handbook",
    folders: ["zh-CN", "ja-JP", "de-DE", "ru-RU", "fr-FR", "ar-MA", "es-ES", "en-US"].map((language) =>
      path.join(HANDBOOK, language),
    ),
    keys: { title: "h1, h2", text: "div.para", code: "pre", figure: "div.figure img@src" },
    content: /(?<=<\/ul>)<div class="(?:section|chapter)"[^]*(?=<ul class="docnav">)/,
  },
];

async function measure({ name, folders, keys, content }) {
  const files = folders.flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => file.endsWith(".html"))
      .map((file) => path.join(folder, file)),
  );
  const pages = files.map((file) => readFileSync(file, "utf8"));
  const frame = pages.find((page) => content.test(page));
  let notices = new Map();
  const site = await startSite(({ url }, response) => {
    const number = Number(url.slice(1));
    if (url === "/") response.end(pages.map((_, index) => `<a href="/${index}">page</a>`).join(""));
    else
      response.end(
        notices.has(number)
          ? noticeFor(notices.get(number), url, (inner) => frame.replace(content, inner))
          : pages[number],
      );
  });
  const folder = scratchFolder();
  const keysXml = Object.entries(keys).map(([id, css]) => `<key id="${id}" css="${css}"/>`);
  writeFileSync(
    path.join(folder, "RDF.xml"),
    `<task id="t"><http retries="0" concurrency="8"/><filter id="list" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
      <filter id="page" in="list.url">${keysXml.join("")}</filter><database hashcode="list.url"/></task>`,
  );
  async function run(label, step) {
    const every = Math.round(1 / Number(flags.share));
    const numbers = pages.flatMap((_, index) => (step !== undefined && index % every === step ? index : []));
    notices = new Map(numbers.map((number, nth) => [number, nth % NOTICES]));
    const { stderr } = await startRun(folder).done;
    const suspects = Array.from(stderr.matchAll(/page failed: \S+\/(\d+) .*suspect/g), ([, number]) => Number(number));
    const missed = numbers.filter((number) => !suspects.includes(number));
    const wrong = suspects.filter((number) => !notices.has(number));
    for (const number of wrong.slice(0, 5)) console.error(`false alarm: ${files[number]}`);
    if (missed.length > 0)
      console.error(`missed: notices ${[...new Set(missed.map((number) => notices.get(number)))]}`);
    return {
      site: name,
      run: label,
      real: pages.length - numbers.length,
      "false alarms": wrong.length,
      notices: numbers.length,
      caught: numbers.length - missed.length,
    };
  }
  const results = [await run("first, without notices"), await run("later", 3)];
  rmSync(path.join(folder, ".sluice"), { recursive: true });
  results.push(await run("first", 0));
  site.stop();
  return { results, share: await shareOfCpu(pages, folder) };
}

/** What describing the pages adds to the workers' part of a crawl alone, which is less than half of its CPU. */
async function shareOfCpu(pages, folder) {
  const { allTraits, emptyProfile, Extractor, learn, loadRules, traitsOf, wishOf } = await loadSource("suspects", [
    "filters/page/extractor.ts",
    "engine/suspects/traits.ts",
    "engine/suspects/profile.ts",
    "services/rules/load.ts",
  ]);
  const [{ plan }] = (await loadRules([path.join(folder, "RDF.xml")])).tasks;
  const extractor = new Extractor(plan, {});
  const sources = pages.map((page) => ({
    kind: "page",
    status: 200,
    url: "http://x/",
    contentType: "text/html",
    bytes: Buffer.from(page),
  }));
  const [filter, profile] = [plan.filters[1], emptyProfile()];
  const extract = (source, look) =>
    extractor.extract({ filters: ["page"], source, now: 0, ancestors: {}, state: {}, look });
  for (const source of sources) learn(profile, traitsOf([filter], (await extract(source)).results));
  const wishes = [undefined, wishOf(profile, allTraits([filter]), false)];
  const best = wishes.map(() => Infinity);
  for (let round = 0; round < 5; round++)
    for (const [index, look] of wishes.entries()) {
      const before = process.cpuUsage();
      for (const source of sources) await extract(source, look);
      best[index] = Math.min(best[index], process.cpuUsage(before).user);
    }
  return {
    "µs a page": Math.round((best[1] - best[0]) / pages.length),
    "of extraction": `${((best[1] / best[0] - 1) * 100).toFixed(1)}%`,
  };
}

for (const site of SITES) {
  const { results, share } = await measure(site);
  console.table(results);
  console.log(share);
}
