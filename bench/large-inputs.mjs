// Runs rules on inputs that are large in different ways, and checks peak memory and the size of the state.
// node bench/large-inputs.mjs [NAME…]
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import Database from "better-sqlite3";
import { range, scratchFolder, startRun, startSite } from "./support/harness.mjs";

const MB = 1024 * 1024;
const TABLE = `<database url="sqlite:out.db" table="found"`;
const sentence = (number) => `Sentence ${number} of a text that goes on for a while, as texts do. `;

async function heldPage() {
  const items = range(0, 5000).map((item) => `<li><a href="/item/${item}">Item number ${item}</a></li>`);
  const site = await startSite(({ url }, response) => response.end(url === "/" ? items.join("") : `<h1>${url}</h1>`));
  const rule = `<filter id="list" in="${site.url}/"><key id="page" css="body" type="raw"/></filter>
    <filter id="item" in="list.page"><rows css="a"/><key id="url" css="@href"/></filter>
    <filter id="detail" in="item.url"><key id="title" css="h1"/></filter>
    ${TABLE} hashcode="item.url"><sql>insert into found values (\${detail.title})</sql></database>`;
  return { rule: rule.replace(` table="found"`, ""), sites: [site], rows: 5000, mostMb: 400, mostStateMb: 50 };
}

async function largePages(settings = "") {
  const paragraph = `<p>${range(0, 16).map(sentence).join("")}</p>\n`;
  const page = Buffer.from(`<title>Large</title>${paragraph.repeat((40 * MB) / paragraph.length)}`);
  const sites = await Promise.all(range(0, 64).map(() => startSite((_, response) => response.end(page))));
  const rule = `${settings}<filter id="page">${sites.map(({ url }) => `<in>${url}/</in>`).join("")}<key id="title" css="title"/></filter>
    ${TABLE} hashcode="page._url"/>`;
  return { rule, sites, rows: 64, mostMb: 1024 };
}

function csv(folder, megabytes) {
  const file = path.join(folder, "in.csv");
  writeFileSync(file, "id,name,price,text\n");
  let rows = 0;
  for (; statSync(file).size < megabytes * MB; rows += 1000) {
    const lines = range(rows, rows + 1000).map(
      (id) => `${id},Item ${id},${id % 1000}.50,"${sentence(id).repeat(3)}"\n`,
    );
    appendFileSync(file, lines.join(""));
  }
  const rule = `<http maxsize="1GB"/><filter id="line" in="in.csv"><rows csv="true"/><key id="id" json="$.id" type="integer"/>
    <key id="name" json="$.name"/><key id="price" json="$.price" type="number"/><key id="text" json="$.text"/></filter>
    ${TABLE} hashcode="line.id"/>`;
  return { rule, rows, mostMb: 400 };
}

function query(folder, rows) {
  const db = new Database(path.join(folder, "in.db"));
  db.exec(`create table texts as with recursive n(id) as (select 1 union all select id + 1 from n where id < ${rows})
    select id, id || ' ${sentence(0).repeat(8)}' as text from n`);
  db.close();
  const rule = `<database id="source" url="sqlite:in.db"/>
    <filter id="line" database="source" query="select id, text from texts"><key id="id" json="$.id"/><key id="text" json="$.text"/></filter>
    ${TABLE} hashcode="line.id"/>`;
  return { rule, rows, mostMb: 400 };
}

const CASES = {
  "held-page": heldPage,
  "large-pages": () => largePages(),
  "archived-pages": () => largePages(`<http archive="1d"/>`),
  "csv-40": (folder) => csv(folder, 40),
  "csv-400": (folder) => csv(folder, 400),
  query: (folder) => query(folder, 400_000),
};

async function measure(prepare) {
  const folder = scratchFolder();
  const { rule, sites = [], rows, mostMb, mostStateMb = Infinity } = await prepare(folder);
  writeFileSync(path.join(folder, "RDF.xml"), `<task id="large">${rule}</task>`);
  const db = new Database(path.join(folder, "out.db"));
  if (rule.includes("<sql>")) db.exec("create table found (title text)");
  const startedAt = performance.now();
  const preload = ["--import", import.meta.resolve("./support/report-usage.mjs")];
  const { status, stdout, stderr } = await startRun(folder, preload).done;
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  for (const site of sites) site.stop();
  if (status !== 0) throw new Error(`the run failed:\n${stderr}`);
  const stored = db.prepare("select count(*) from found").pluck().get();
  db.close();
  if (stored !== rows) throw new Error(`${stored} rows in place of ${rows}`);
  const peakMb = Math.round(JSON.parse(stdout).maxRSS / 1024);
  const stateMb = Math.round(statSync(path.join(folder, ".sluice/state.db")).size / MB);
  if (peakMb > mostMb || stateMb > mostStateMb) process.exitCode = 1;
  return { rows, seconds, "peak MB": peakMb, "allowed MB": mostMb, "state MB": stateMb };
}

const results = {};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES))
  results[name] = await measure(CASES[name]);
console.table(results);
