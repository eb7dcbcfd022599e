// Five servers share a scheduled crawl through kills, a pause, partitions and a database restart. Exits 1 if a record or
// a scheduled run is lost or doubled, or a limit is broken.
// Usage: node bench/cluster-faults.mjs [--pages 20000] [--faults leader,worker,pause,split,cut,database] [--logs FOLDER]
// It needs a build, PostgreSQL and Linux's /proc.
import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createJiti } from "jiti";
import { Network, portsOf } from "./cluster-faults/network.mjs";
import { startNodes } from "./cluster-faults/nodes.mjs";
import { startCrawlSite, textOf } from "./cluster-faults/site.mjs";
import { range, scratchFolder } from "./support/harness.mjs";

const [NODES, HOSTS, CONCURRENCY] = [5, 8, 4];
const [FAILOVER_S, TAKEOVER_S, PAUSE_S, TICK_S] = [3, 30, 40, 20];
/** The site is slow enough for the crawl to last this long for each fault, and speeds up after the last. */
const FAULT_LASTS_MS = 45_000;

const defaults = { pages: "20000", faults: "leader,worker,pause,split,cut,database", logs: "" };
const options = Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]);
const { values: flags } = parseArgs({ options: Object.fromEntries(options) });
const pages = Number(flags.pages);
const chosen = flags.faults.split(",").filter(Boolean);

const failures = [];
function check(holds, claim) {
  console.log(`${holds ? "ok    " : "FAILED"} ${claim}`);
  if (!holds) failures.push(claim);
}
const secondsSince = (from, to = Date.now()) => Number(((to - from) / 1000).toFixed(1));

/** Gives the first result that is truthy. Errors count as "not yet", since the database may be away. */
async function until(what, find, limitS = 120) {
  let trouble = "";
  for (const from = Date.now(); secondsSince(from) < limitS; await sleep(500)) {
    const found = await Promise.resolve()
      .then(find)
      .catch((error) => void (trouble = ` (${error.message})`));
    if (found) return found;
  }
  throw new Error(`waited ${limitS} s in vain for ${what}${trouble}`);
}

const { startPostgres } = await createJiti(import.meta.url).import("../test/support/databases.ts");
const postgres = await startPostgres();
const one = async (text, values) => (await postgres.query(text, values))[0];
const network = new Network();
const state = new URL(postgres.url);
state.port = await network.proxy("database", Number(state.port));
const latencyMs = (FAULT_LASTS_MS * chosen.length * HOSTS * CONCURRENCY) / pages;
const site = await startCrawlSite({ pages, hosts: HOSTS, latencyMs });
const folder = scratchFolder();
const logs = flags.logs || folder;
mkdirSync(logs, { recursive: true });
let nodes;
/** The periods in which no leader could fire a schedule. */
const outages = [];

/** The tables have no keys, so that nothing but Sluicebox keeps a record from being written twice. */
const rulesFor = (due) => `<tasks>
  <task id="crawl" timezone="UTC" autotime="${due.getUTCSeconds()} ${due.getUTCMinutes()} ${due.getUTCHours()} * * *">
    <http concurrency="${CONCURRENCY}"><allow host="127.0.0.1"/></http>
    <filter id="front" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
    <filter id="list" in="front.url"><rows css="a"/><key id="url" css="@href"/></filter>
    <filter id="page" in="list.url"><key id="title" css="h1"/><key id="text" css="p"/></filter>
    <filter id="searchable" class="index" in="page.text"/>
    <database url="${state}" for="page" hashcode="page.title">
      <sql when="any">insert into pages values (\${page.title}, \${page.text})</sql>
    </database>
  </task>
  <task id="tick" autotime="*/${TICK_S} * * * * *">
    <filter id="tick" in="${site.url}/tick"><key id="number" css="p"/></filter>
    <database url="${state}" hashcode="tick.number"><sql when="any">insert into ticks values (\${tick.number})</sql></database>
  </task>
</tasks>`;

/** Only a leader's fenced transaction writes a task's version, so one that is wiped shows when a leader next acts. */
const OBSERVERS = `create table public.pages (page text, body text); create table public.ticks (number text);
  create table public.leaders_writes (epoch integer, holder text, at float8 default extract(epoch from clock_timestamp()) * 1000);
  create function note_write() returns trigger language plpgsql as
    'begin insert into public.leaders_writes select epoch, holder from sluice.cluster_lease; return null; end';
  create trigger noted after update on sluice.schedules for each row
    when (old.version is null and new.version is not null) execute function note_write()`;
const GIVE_LEADER_WORK = "update sluice.schedules set version = null where name = 'task crawl'";

async function settled() {
  const isWhole = ({ leader, members }) =>
    leader === nodes[0].id && members.filter(({ load }) => load.running.includes("crawl")).length === NODES;
  await until("all nodes to work under the first", async () => isWhole(await nodes[0].api("GET", "/cluster")));
  const working = "select from sluice.processes where task = 'crawl' and version is not null and dead_at > now()";
  await until("all nodes to join the run", async () => (await postgres.query(working)).length >= NODES);
  const before = site.asked.size;
  await until("the crawl to be in full swing", () => site.asked.size > before + 4 * HOSTS * CONCURRENCY);
}

/** Waits until the node has pages in flight. A fault that follows at once keeps it from committing them. */
function whenBusy({ name, pid }) {
  return until(`${name} to fetch a page`, () => {
    const inFlight = portsOf(pid).flatMap((port) => site.waiting.get(port) ?? []);
    return inFlight.length > 0 && { from: Date.now(), inFlight };
  });
}

/** Fails the leader, and gives the seconds until the next one's first fenced write. */
async function failover(fail) {
  const { epoch } = await one("select epoch from sluice.cluster_lease");
  const from = Date.now();
  fail();
  await postgres.query(GIVE_LEADER_WORK);
  const { at } = await until("a new leader", () => one("select at from leaders_writes where epoch > $1", [epoch]));
  outages.push([from, at]);
  return secondsSince(from, at);
}

/** Waits until live nodes have claimed all the pages that the lost one had, and asked the site for those in flight. */
async function takeover(name, { from, inFlight }) {
  const orphan = `select from sluice.job where name = (select 'run-' || max(id) from sluice.runs where task = 'crawl')
    and (state = 'retry' or state = 'active' and heartbeat_on < to_timestamp($1 / 1000.0)) limit 1`;
  await until("the pages to be claimed", async () => !(await one(orphan, [from])));
  const claimed = secondsSince(from);
  const askedAgain = () => inFlight.map((page) => site.asked.get(page).find((at) => at > from));
  await until("the pages to be fetched again", () => askedAgain().every(Boolean));
  const fetched = secondsSince(from, Math.max(...askedAgain()));
  check(
    Math.max(claimed, fetched) <= TAKEOVER_S,
    `${name}: its pages were claimed after ${claimed} s, and the ${inFlight.length} in flight fetched after ${fetched} s`,
  );
}

const FAULTS = {
  async leader([leader]) {
    const work = await whenBusy(leader);
    const seconds = await failover(() => leader.signal("SIGKILL"));
    check(seconds <= FAILOVER_S, `killed leader: the next one wrote after ${seconds} s`);
    await takeover("killed leader", work);
    await leader.start();
  },
  async worker([, , worker]) {
    const work = await whenBusy(worker);
    worker.signal("SIGKILL");
    await takeover("killed worker", work);
    await worker.start();
  },
  async pause([leader]) {
    const work = await whenBusy(leader);
    const seconds = await failover(() => leader.signal("SIGSTOP"));
    const woken = sleep(work.from + PAUSE_S * 1000 - Date.now()).then(() => leader.signal("SIGCONT"));
    check(seconds < PAUSE_S, `paused leader: the next one wrote after ${seconds} s`);
    await takeover("paused leader", work);
    await woken;
  },
  async split() {
    const sides = [nodes.slice(0, 2), nodes.slice(2)];
    const across = (name) => sides.find((side) => side.every((node) => node.name !== name)).map(({ pid }) => pid);
    const before = await one("select epoch from sluice.cluster_lease");
    const cut = network.cut((name) => (name === "database" ? [] : across(name)));
    await until("the split to be seen", async () => (await nodes[0].api("GET", "/cluster")).absent.length === 3);
    await sleep(TICK_S * 1000);
    const { epoch } = await one("select epoch from sluice.cluster_lease");
    check(
      epoch === before.epoch,
      `two nodes split from three (${cut} connections): ${epoch - before.epoch} new leaders`,
    );
    network.heal();
  },
  async cut([leader]) {
    const work = await whenBusy(leader);
    const seconds = await failover(() => network.cut((name) => (name === "database" ? [leader.pid] : [])));
    check(seconds < TAKEOVER_S, `leader cut off from the database: the next one wrote after ${seconds} s`);
    await takeover("leader cut off from the database", work);
    network.heal();
  },
  async database() {
    const from = Date.now();
    await postgres.restart(() => sleep(5000));
    const back = Date.now();
    await postgres.query(GIVE_LEADER_WORK);
    const { at } = await until("a leader", () => one("select at from leaders_writes where at > $1", [back]));
    outages.push([from, at]);
    const wentOn = () => [...site.asked.values()].some((times) => times.at(-1) > back);
    await until("the crawl to go on", wentOn);
    console.log(`       database restart: a leader wrote ${secondsSince(back, at)} s after it was back`);
  },
};

async function checkRecords() {
  const rows = await postgres.query("select page, body from pages");
  const found = new Set(rows.filter(({ page, body }) => body === textOf(page)).map(({ page }) => Number(page)));
  const [lost, extra] = [range(0, pages).filter((page) => !found.has(page)).length, rows.length - found.size];
  check(lost === 0 && extra === 0, `${rows.length} records: ${lost} lost, ${extra} doubled or wrong`);
  check(site.mostInFlight <= CONCURRENCY, `at most ${site.mostInFlight} requests at a host, of ${CONCURRENCY} allowed`);
  console.log(`       ${[...site.asked.values()].filter((times) => times.length > 1).length} pages were fetched again`);
  const from = Date.now();
  const finds = async (node) => {
    const { total, partial } = await node.api("GET", "/search?q=harbour");
    return total === pages && !partial;
  };
  await until("the whole index", async () => (await Promise.all(nodes.map(finds))).every(Boolean));
  check(true, `every node finds all ${pages} documents, ${secondsSince(from)} s later`);
}

async function checkSchedules() {
  await postgres.query(`update sluice.schedules set paused_by = 'bench' where name = 'task tick'`);
  await until("the last tick", async () => !(await one("select from sluice.run_requests where status = 'open'")));
  const requests = await postgres.query(`select task, due, closed_at as "closedAt", array(
    select status from sluice.runs where trigger = asked.trigger) as runs from sluice.run_requests asked order by id`);
  const { runs } = await one("select count(*)::int as runs from sluice.runs");
  const ticks = requests.filter(({ task }) => task === "tick");
  const isOnce = requests.every(({ due, runs }) => due !== null && runs.join() === "ok");
  check(isOnce && runs === ticks.length + 1, `${requests.length} due times fired, and began ${runs} runs`);
  // The schedule merges a due time with the one before it, if that one is still waiting for a run to end or for a leader.
  const dues = range(0, (ticks.at(-1).due - ticks[0].due) / (TICK_S * 1000) + 1).map(
    (nth) => ticks[0].due + nth * TICK_S * 1000,
  );
  const unfired = dues.filter((due) => !ticks.some((tick) => tick.due === due));
  const lost = unfired.filter((due) => {
    const waited = ticks.findLastIndex((tick) => tick.due < due);
    const isBusy = ticks[waited - 1]?.closedAt + 1000 > due;
    return !isBusy && !outages.some(([from, to]) => from < due && due < to);
  });
  check(lost.length === 0, `${dues.length} due times of the small task: ${lost.length} lost, ${unfired.length} merged`);
  const { rows, numbers } = await one(
    "select count(*)::int as rows, count(distinct number)::int as numbers from ticks",
  );
  check(rows === ticks.length && numbers === rows, `its ${ticks.length} runs wrote ${rows} records`);
}

try {
  const unknown = chosen.find((name) => !Object.hasOwn(FAULTS, name));
  if (unknown) throw new Error(`--faults takes ${defaults.faults}, not "${unknown}"`);
  nodes = await startNodes({ count: NODES, folder, logs, network, state: state.href });
  await postgres.query(OBSERVERS);
  const due = new Date(Date.now() + 10_000);
  for (const node of nodes) node.addRule("faults.xml", rulesFor(due));
  for (const name of chosen) {
    await settled();
    console.log(
      `${secondsSince(due)} s, ${site.asked.size} of ${pages} pages, at most ${site.mostInFlight} at a host: ${name}`,
    );
    await FAULTS[name](nodes);
    if (site.asked.size === pages) check(false, "the crawl outlasts the fault");
  }
  site.latencyMs = 20;
  const ended = "select status, ended_at::float8 as at from sluice.runs where task = 'crawl' and status <> 'running'";
  const { status, at } = await until("the crawl to end", () => one(ended), 900);
  check(status === "ok", `the crawl ended as "${status}" after ${secondsSince(due, at)} s`);
  await checkRecords();
  await checkSchedules();
  const exits = await Promise.all(nodes.map((node) => node.signal("SIGTERM") && node.exited));
  check(
    exits.every((exit) => exit?.[0] === 0),
    "every node was still running, and stopped on SIGTERM with status 0",
  );
} catch (error) {
  check(false, error.message);
} finally {
  for (const node of nodes ?? []) node.signal("SIGKILL");
  await postgres.stop();
}
if (failures.length > 0 && !flags.logs) console.log("--logs FOLDER keeps the nodes' logs");
process.exit(failures.length > 0 ? 1 : 0);
