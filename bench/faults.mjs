// Crawls a site with two branches into several databases, through SIGKILLs, failing responses and a crash of the
// database servers. Then compares every row with what the site holds.
// node bench/faults.mjs [--pages 20000] [--kills 100] [--failing 0.05] [--seed 1] [--databases sqlite,postgres,mariadb]
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import Database from "better-sqlite3";
import { createJiti } from "jiti";
import { range, scratchFolder, startRun, startSite } from "./support/harness.mjs";

const PER_LIST = 50;
/** Faults are set off by the crawl's progress, within this share of it, so that there is work left for each. */
const FAULTY_SHARE = 0.9;
const MAX_KILL_DELAY_MS = 40;
const OUTAGE_MS = 1000;

const defaults = { pages: "20000", kills: "100", failing: "0.05", seed: "1", databases: "sqlite,postgres,mariadb" };
const options = Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]);
const { values: flags } = parseArgs({ options: Object.fromEntries(options) });
// Each item has two pages, and a share in a list page.
const items = Math.ceil(flags.pages / (2 + 1 / PER_LIST));
const lists = Math.ceil(items / PER_LIST);

/** A number in [0, 1) that depends only on the seed and the words, and so not on the order of events. */
const random = (...words) =>
  createHash("sha256")
    .update([flags.seed, ...words].join())
    .digest()
    .readUInt32BE() /
  2 ** 32;
const commentsOn = (item) => range(0, item % 4).map((nth) => `comment ${nth} on ${item}`);

function pageAt(url) {
  const [, kind, number] = url.split("/");
  if (kind === "post") return `<h1>post ${number}</h1>`;
  if (kind === "comments")
    return `<div>${commentsOn(number)
      .map((text) => `<p>${text}</p>`)
      .join("")}</div>`;
  const row = (item) =>
    `<li><b>${item}</b><a href="/post/${item}"></a><a class="more" href="/comments/${item}"></a></li>`;
  return range((number - 1) * PER_LIST, Math.min(items, number * PER_LIST))
    .map(row)
    .join("");
}

/** The tables have no keys, so that nothing but Sluicebox keeps a record from being written twice. */
const ruleFor = (site, databases) => `<task id="faults"><http concurrency="16" retries="6"/>
  <filter id="list" in="${site.url}/list/{page}"><page end="${lists}"/><rows css="li"/>
    <key id="item" css="b"/><key id="post" css="a@href"/><key id="comments" css=".more@href"/></filter>
  <filter id="post" in="list.post"><key id="title" css="h1"/></filter>
  <filter id="comment" in="list.comments"><rows css="p"/><key id="said"/></filter>
  ${databases
    .map(
      ({ name, url }) => `<database id="${name}" url="${url}" for="list" hashcode="list.item">
    <setup>create table if not exists posts (item text, body text)</setup>
    <setup>create table if not exists comments (item text, body text)</setup>
    <sql when="any">insert into posts values (\${list.item}, \${post.title})</sql>
    <sql when="any" for="comment">insert into comments values (\${list.item}, \${comment.said})</sql>
  </database>`,
    )
    .join("")}
</task>`;

async function startDatabase(name, folder) {
  if (name === "sqlite") {
    const query = (text) => new Database(path.join(folder, "faults.db")).prepare(text).all();
    return { name, url: "sqlite:faults.db", query };
  }
  const { startPostgres, startMariaDb } = await createJiti(import.meta.url).import("../test/support/databases.ts");
  const start = { postgres: startPostgres, mariadb: startMariaDb }[name];
  if (!start) throw new Error(`--databases takes sqlite, postgres and mariadb, not "${name}"`);
  return { name, ...(await start()) };
}

/** Decides, request by request, what goes wrong. */
class Faults {
  tally = { requests: 0, "failed responses": 0, kills: 0, "server restarts": 0 };
  served = new Set();
  #tries = new Map();
  #killsAt = range(0, flags.kills)
    .map((nth) => random("kill", nth) * FAULTY_SHARE * flags.pages)
    .sort((a, b) => a - b);
  #restartAt = (0.3 + 0.4 * random("restart")) * flags.pages;
  #victim;
  /** Kills pause meanwhile, so that one process has to live through the whole outage. */
  outage;

  constructor(servers) {
    this.servers = servers;
  }

  aimAt(child) {
    this.#victim = child;
  }

  async answer({ url, socket }, response) {
    this.tally.requests++;
    this.#strike();
    const tries = this.#tries.set(url, (this.#tries.get(url) ?? 0) + 1).get(url);
    await sleep(10 * random("latency", url, tries));
    // However fast the crawl is, it cannot end before the last kill.
    while (url === `/post/${items - 1}` && this.tally.kills < flags.kills && !socket.destroyed) {
      this.#strike();
      await sleep(20);
    }
    if (random("failure", url, tries) >= flags.failing) {
      this.served.add(url);
      return response.end(pageAt(url));
    }
    this.tally["failed responses"]++;
    const kind = random("kind", url, tries);
    if (kind < 0.5) response.writeHead(500).end();
    else if (kind < 0.75) socket.destroy();
    else
      response
        .writeHead(200, { "content-length": 9999 })
        .write("<h1>cut short</h1><p>half</p>", () => socket.destroy());
  }

  #strike() {
    const victim = this.#victim;
    if (!victim || this.outage) return;
    if (this.served.size >= this.#restartAt) {
      this.#restartAt = Infinity;
      const restart = (server) => server.restart(() => sleep(OUTAGE_MS)).then(() => this.tally["server restarts"]++);
      this.outage = Promise.all(this.servers.map(restart))
        .then(() => sleep(2 * OUTAGE_MS))
        .then(() => (this.outage = undefined));
    } else if (this.served.size >= this.#killsAt[0]) {
      this.#victim = undefined;
      // The delay parts the kill from the request, so that it may fall in a commit, a transaction or between them.
      setTimeout(() => victim.kill("SIGKILL"), MAX_KILL_DELAY_MS * random("delay", this.#killsAt.shift()));
    }
  }
}

async function compare({ query }) {
  const expected = new Set(
    range(0, items).flatMap((item) => [`post ${item}`, ...commentsOn(item)].map((body) => `${item}: ${body}`)),
  );
  const rows = await query("select item, body from posts union all select item, body from comments");
  const found = new Set(rows.map(({ item, body }) => `${item}: ${body}`));
  return {
    rows: rows.length,
    lost: [...expected].filter((row) => !found.has(row)).length,
    doubled: rows.length - found.size,
    wrong: [...found].filter((row) => !expected.has(row)).length,
  };
}

const folder = scratchFolder();
const databases = await Promise.all(flags.databases.split(",").map((name) => startDatabase(name, folder)));
const faults = new Faults(databases.filter(({ restart }) => restart));
const site = await startSite((request, response) => faults.answer(request, response));
try {
  const pages = 2 * items + lists;
  writeFileSync(path.join(folder, "RDF.xml"), ruleFor(site, databases));
  let [end, killsMidCrawl, outagesSeen] = [undefined, 0, 0];
  do {
    const { child, done } = startRun(folder);
    faults.aimAt(child);
    end = await done;
    if (end.signal === "SIGKILL") faults.tally.kills++;
    if (end.signal === "SIGKILL" && faults.served.size < pages - 1) killsMidCrawl++;
    outagesSeen += end.stderr.match(/Waiting for it/g)?.length ?? 0;
  } while (end.signal === "SIGKILL");
  await faults.outage;
  console.error(end.stderr);

  const results = Object.fromEntries(
    await Promise.all(databases.map(async (each) => [each.name, await compare(each)])),
  );
  const tally = { ...faults.tally, "kills with pages left": killsMidCrawl, "outages waited out": outagesSeen };
  console.log(JSON.stringify({ pages, records: items, ...tally, databases: results }, null, 2));
  const isExact = Object.values(results).every(({ lost, doubled, wrong }) => lost + doubled + wrong === 0);
  process.exitCode = isExact && end.status === 0 && faults.tally.kills === Number(flags.kills) ? 0 : 1;
} finally {
  site.stop();
  await Promise.all(faults.servers.map((server) => server.stop()));
}
