import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { heading, items, itemsOf, latch, listAndDetail, task, texts } from "../engine/rules.ts";
import { answer, linksTo, serve } from "../support/site.ts";
import { jsonLines, SLUICE, workspace } from "../support/workspace.ts";

const LOG = `<database url="sqlite:x.db" hashcode="list.url">
  <setup>create table if not exists t (text); insert into t values ('setup')</setup>
  <sql>insert into t values (\${page.text})</sql></database>`;

/** A command that has published one record, and waits for the page of the other. */
async function halfDone(args = []) {
  const slow = latch();
  const site = await serve({ "/": linksTo("/a", "/slow"), "/a": heading, "/slow": () => slow.opened });
  const space = workspace();
  const rule = task(listAndDetail(site.url), LOG);
  const stored = () => space.sqlite("x.db", "select text from t order by 1").map(({ text }) => text);
  space.write("RDF.xml", rule);
  const command = space.start(["run", "RDF.xml", ...args]);
  await vi.waitUntil(() => site.hits("/slow") && stored().includes("/a"), 60_000);
  return { ...space, ...command, site, rule, stored, release: () => slow.open("<h1>/slow</h1>") };
}

test("a second process is refused; Ctrl-C stops the first cleanly; the next run resumes without its setup", async () => {
  const it = await halfDone(["--out", "out.json"]);
  expect((await it.sluice(["run", "RDF.xml"], { status: 2 })).stderr).toMatch(/already running/);
  it.child.kill("SIGINT");
  expect(await it.done).toMatchObject({ status: 130, stderr: expect.stringMatching(/run the same command again/) });
  expect(existsSync(`${it.dir}/out.json`)).toBe(false);
  expect((await it.sluice(["runs"])).stdout).toMatch(/1 +t +interrupted/);
  it.release();
  expect(texts(await it.run(it.rule))).toEqual(["/a", "/slow"]);
  expect([it.stored(), it.site.hits("/a")]).toEqual([["/a", "/slow", "setup"], 1]);
});

test.each([
  ["--fresh", (rule) => rule, ["--fresh"], /run 1 is abandoned/],
  ["a changed key", (rule) => rule.replace('css="h1"', 'xpath="//h1"'), [], /rule or its parameters changed/],
  [
    "a changed setup",
    (rule) => rule.replace("</setup>", "; create table more (a)$&"),
    [],
    /rule or its parameters changed/,
  ],
])("after a kill, %s starts again and doubles nothing", async (_, change, args, message) => {
  const it = await halfDone();
  it.child.kill("SIGKILL");
  await it.done;
  it.release();
  it.write("RDF.xml", change(it.rule));
  expect((await it.sluice(["run", "RDF.xml", ...args])).stderr).toMatch(message);
  expect([it.stored(), it.site.hits("/a")]).toEqual([["/a", "/slow", "setup", "setup"], 2]);
});

test("a second Ctrl-C exits at once, even while a plug-in hangs", async () => {
  const { write, start } = workspace();
  write("page.html", items("a"));
  write(
    "hang.js",
    `import { DatabaseTask } from "sluicebox";
    export default class extends DatabaseTask { run() { console.log("hanging"); return new Promise(() => {}); } }`,
  );
  write("RDF.xml", task(itemsOf("page.html"), '<database url="sqlite:x.db" class="./hang.js"/>'));
  const { child, output, done } = start(["run", "RDF.xml"]);
  for (const said of ["hanging", "Ctrl-C again"]) {
    await vi.waitUntil(() => output.stderr.includes(said), 60_000);
    child.kill("SIGINT");
  }
  expect((await done).signal).toBe("SIGINT");
});

test("retry takes up only the failed pages and the refused records, and runs lists them", async () => {
  const routes = {
    "/": linksTo("/a", "/down", "/refused", "/gone"),
    "/down": answer(500),
    "/gone": answer(404),
    "*": heading,
  };
  const site = await serve(routes);
  const { write, sluice, sqlite } = workspace();
  sqlite("x.db", "create table t (text check (text <> '/refused'))");
  const rule = task(listAndDetail(site.url), LOG);
  write("RDF.xml", rule);
  const { stderr } = await sluice(["run", "RDF.xml"], { status: 1 });
  for (const line of [/\/down .*500/, /\/refused .*CHECK/, /gone: .*\/gone/, /sluice retry t/])
    expect(stderr).toMatch(line);
  expect((await sluice(["runs", "RDF.xml"])).stdout).toMatch(/1 +t +failed[^]*\/down/);
  site.requests.length = 0;
  routes["/down"] = heading;
  write("RDF.xml", rule.replace("(${page.text})", "(upper(${page.text}))"));
  await sluice(["retry", "t"]);
  expect(site.paths()).toEqual(["/down"]);
  expect(sqlite("x.db", "select group_concat(text order by text) as all_ from t")).toEqual([
    { all_: "/DOWN,/REFUSED,/a,setup" },
  ]);
  const history = JSON.parse((await sluice(["runs", "--json"])).stdout);
  expect(history).toMatchObject([{ status: "ok", records: { new: 3, failed: 0 }, problems: [{ kind: "gone" }] }]);
});

test("tasks run side by side, and one that fails does not stop the others", async () => {
  const [first, second] = [latch(), latch()];
  const meet = (own, other) => () => (own.open(), other.opened.then(() => items("met")));
  const site = await serve({ "/1": meet(first, second), "/2": meet(second, first) });
  const { write, sluice, sqlite } = workspace();
  const numbered = (n) => task(itemsOf(`${site.url}/${n}`)).replace('id="t"', `id="t${n}"`);
  write("a.xml", `<tasks>${numbered(1)}${numbered(3)}</tasks>`);
  write("b.xml", numbered(2));
  const { stdout, stderr } = await sluice(["run", "a.xml", "b.xml", "--out", "-"], { status: 1 });
  expect([jsonLines(stdout), stderr]).toEqual([
    [{ text: "met" }, { text: "met" }],
    expect.stringMatching(/t3: page failed.*404/),
  ]);
  expect(sqlite(".sluice/data.db", "select text from t1 union all select text from t2")).toHaveLength(2);
});

test("--out writes the run's records, and export the latest of all", async () => {
  const { write, sluice, dir } = workspace();
  write(
    "RDF.xml",
    task(
      itemsOf("page.html", '<key id="_name" css="b"/>'),
      '<database url="sqlite:x.db" table="t" hashcode="f._name"/>',
    ),
  );
  for (const page of [items("<b>a</b>1", "<b>b</b>1"), items("<b>b</b>2")]) {
    write("page.html", page);
    await sluice(["run", "RDF.xml", "--out", "new/out.json"]);
  }
  expect(JSON.parse(readFileSync(`${dir}/new/out.json`, "utf8"))).toEqual([{ text: "b2" }]);
  // The order is that of the last changes, and "a" was found missing only when the run ended.
  expect((await sluice(["export", "t", "--format", "csv"])).stdout).toBe("\ufefftext\r\nb2\r\na1\r\n");
  await sluice(["export", "RDF.xml", "--out", "all.xlsx"]);
  expect(readFileSync(`${dir}/all.xlsx`, "latin1")).toMatch(/^PK/);
  expect((await sluice(["export", "tt"], { status: 2 })).stderr).toMatch(/no task "tt"/);
});

test("secrets are in no message and no history", async () => {
  const site = await serve({ "*": answer(500) });
  const { write, sluice } = workspace();
  write("RDF.xml", task(itemsOf(`${site.url}/?key=\${env.KEY}`)));
  const { stderr } = await sluice(["run", "RDF.xml"], { status: 1, env: { KEY: "hush! hush" } });
  expect(site.paths()).toEqual(["/?key=hush%21%20hush"]);
  for (const text of [stderr, (await sluice(["runs", "--json"])).stdout])
    expect([text.includes("key=${env.KEY}"), text.includes("hush")]).toEqual([true, false]);
});

test.skipIf(process.platform === "win32")("a disk that takes no more is named, and nothing is lost", async () => {
  const { write, run, sqlite, dir } = workspace();
  const rule = task(itemsOf("page.html"));
  write("page.html", items(...Array.from({ length: 500 }, (_, n) => `${n}`.padEnd(2000, "x"))));
  write("RDF.xml", rule);
  const limited = ["-c", 'ulimit -f 1000; exec "$0" "$1" run RDF.xml', process.execPath, SLUICE];
  const { status, stderr } = spawnSync("sh", limited, { cwd: dir, encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/state folder .*free space/)]);
  await run(rule);
  expect(sqlite(".sluice/data.db", "select text from t")).toHaveLength(500);
});

test.each([
  ["run missing.xml", /no such file/],
  ["run RDF.xml RDF.xml", /two of the files/],
  ["run RDF.xml --param city", /name=value/],
  ["run RDF.xml --out out.txt", /\.jsonl/],
  ["run RDF.xml --out RDF.xml/out.csv", /is no folder/],
  ["retry t", /no task has run/],
])("sluice %s is a mistake in the command", async (command, message) => {
  const { write, sluice, dir } = workspace();
  write("RDF.xml", task(itemsOf("RDF.xml")));
  const { stdout, stderr } = await sluice(command.split(" "), { status: 2 });
  expect([stdout, stderr, existsSync(`${dir}/.sluice`)]).toEqual(["", expect.stringMatching(message), false]);
});
