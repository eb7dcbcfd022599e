// Real processes that share one run through a real PostgreSQL.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { latch } from "../../engine/rules.ts";
import { POSTGRES } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { jsonLines, workspace } from "../../support/workspace.ts";
import { usePostgres } from "./postgres.ts";

const SOON = { timeout: 60_000, interval: 20 };
const paths = (count) => Array.from({ length: count }, (_, n) => `/${n}`);
const summaryOf = ({ stderr }) => /^t: run \d+ finished.*(\n {2}.*)+/m.exec(stderr)?.[0].replace(/ after .*/, "");

const rule = (site, { http = "", more = "" } = {}) => `<task id="t"><http ${http}/>
  <filter id="list" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
  <filter id="page" in="list.url"><key id="text" css="h1"/></filter>${more}</task>`;

describeWith("a shared run", POSTGRES, () => {
  const postgres = usePostgres();

  /** A site whose list is held back until `together` has seen every process join. */
  async function cluster(pages, route, routes = {}) {
    const [space, db, list] = [workspace(), await postgres.createDatabase(), latch()];
    const site = await serve({ "/": () => list.opened.then(() => linksTo(...paths(pages))), "*": route, ...routes });
    const start = (args = [], env = {}) => space.start(["run", "RDF.xml", "--state", db.url, ...args], env);
    const joined = async () => (await db.query("select from sluice.processes where version is not null")).length;
    async function together(count, env = {}) {
      const runs = Array.from({ length: count }, () => start([], env));
      await vi.waitFor(
        async () => expect(await joined(), runs.map(({ output }) => output.stderr).join("")).toBe(count),
        SOON,
      );
      return runs;
    }
    return { space, db, site, start, together, go: list.open };
  }

  test("sets up once, logs in once, keeps the host's concurrency, and ends alike in every process", async () => {
    const seen = { active: 0, most: 0, logins: 0, left: 0 };
    const { space, db, site, together, go, start } = await cluster(
      90,
      async (request, response) => {
        if (request.headers.cookie !== `sid=${seen.logins}` || seen.left-- <= 0) return "Sign in";
        if (request.url === "/7") return answer(403)(request, response);
        seen.most = Math.max(seen.most, ++seen.active);
        await sleep(15);
        seen.active--;
        return `<h1>${request.url}</h1>`;
      },
      {
        "/login": `<form method="post" action="/enter"><input name="u"></form>`,
        "/enter": (request, response) => {
          seen.left = 60;
          answer(200, { "set-cookie": `sid=${++seen.logins}` }, "Welcome")(request, response);
        },
      },
    );
    await db.query("create table setups (n int); create table items (text text)");
    const more = `<login url="${site.url}/login" loggedout="Sign in"><field name="u" value="me"/></login>
      <database url="${db.url}"><setup>insert into setups values (1)</setup><sql>insert into items values (\${page.text})</sql></database>`;
    space.write("RDF.xml", rule(site, { http: `concurrency="3"`, more }));
    const runs = await together(3);

    space.write("other/RDF.xml", rule(site, { http: `concurrency="9"`, more }));
    const [other, fresh] = await Promise.all([
      space.start(["run", "other/RDF.xml", "--state", db.url]).done,
      start(["--fresh"]).done,
    ]);
    expect([other.status, other.stderr]).toEqual([2, expect.stringMatching(/another version of the rule/)]);
    expect([fresh.status, fresh.stderr]).toEqual([2, expect.stringMatching(/join it without --fresh/)]);

    go();
    const results = await Promise.all(runs.map(({ done }) => done));
    expect(results.map(({ status }) => status)).toEqual([1, 1, 1]);
    expect(results.map(summaryOf)).toEqual(Array(3).fill(expect.stringMatching(/89 new/)));
    expect(new Set(results.map(summaryOf)).size).toBe(1);
    for (const { stderr } of results) expect(stderr.match(/\/7\b/g)).toHaveLength(1);
    const counts =
      "select (select count(*) from setups)::int as setups, count(*)::int as items, count(distinct text)::int as texts from items";
    expect(await db.query(counts)).toEqual([{ setups: 1, items: 89, texts: 89 }]);
    expect([seen.most <= 3, seen.logins, site.hits("/")]).toEqual([true, 2, 1]);
  }, 120_000);

  test("loses and doubles nothing through a kill, a pause and a restart of the database", async () => {
    const held = latch();
    let served = 0;
    const { space, db, site, together, go } = await cluster(150, async ({ url }) => {
      await held.opened;
      served++;
      await sleep(5);
      return `<h1>${url}</h1>`;
    });
    await db.query("create table items (text text)");
    const more = `<database url="${db.url}"><sql>insert into items values (\${page.text})</sql></database>`;
    space.write("RDF.xml", rule(site, { http: `concurrency="6"`, more }));
    const [killed, paused, steady] = await together(3, { SLUICE_TAKEOVER: "1500ms" });
    const sharers = async () =>
      Object.keys(JSON.parse((await db.query("select state from sluice.hosts"))[0].state).shares);
    go();
    await vi.waitFor(async () => expect(await sharers()).toHaveLength(3), SOON);
    killed.child.kill("SIGKILL");
    paused.child.kill("SIGSTOP");
    await vi.waitFor(() => expect(steady.output.stderr).toMatch(/taken over/), SOON);
    await postgres.server.restart(async () => {
      held.open();
      await vi.waitFor(() => expect(steady.output.stderr).toMatch(/Waiting for it/), SOON);
    });
    await vi.waitFor(() => expect(served).toBeGreaterThan(60), SOON);
    paused.child.kill("SIGCONT");

    const results = await Promise.all([paused.done, steady.done]);
    for (const { status, stderr } of results) expect(status, stderr).toBe(0);
    expect(summaryOf(results[0])).toMatch(/list 150, page 150/);
    expect(summaryOf(results[0])).toBe(summaryOf(results[1]));
    expect((await db.query("select text from items")).map(({ text }) => text).sort()).toEqual(paths(150).sort());
    expect(await db.query("select status from sluice.runs")).toEqual([{ status: "ok" }]);
  }, 120_000);

  test("asks for each page of a series once, and stores records in the state's database by default", async () => {
    const { space, db, site, together, go } = await cluster(6, async ({ url }) => {
      await sleep(20);
      return Number(url.split("=")[1]) > 5 ? "the end" : `<li>${url}</li>`;
    });
    // The task has the name of one of the state's own tables.
    space.write(
      "RDF.xml",
      `<task id="records"><filter id="list" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
       <filter id="page" in="\${list.url}?p={page}"><page start="1"/><rows css="li"/><key id="text"/></filter></task>`,
    );
    const runs = await together(2, { SLUICE_MAX_REQUESTS: "2" });
    go();
    for (const { done } of runs) expect(await done).toMatchObject({ status: 0 });
    expect(site.paths()).toEqual([...new Set(site.paths())]);
    expect(await db.query("select from public.records")).toHaveLength(30);
    const { stdout } = await space.sluice(["export", "records", "--state", db.url]);
    expect(jsonLines(stdout)).toHaveLength(30);
  }, 120_000);

  test("says what cannot be shared, and never shows a password", async () => {
    const { space, db, site, go } = await cluster(1, () => `<h1><img src="/i"></h1>`);
    go();
    const run = (text, options = {}) => space.run(text, { state: db.url, ...options });
    await expect(run(rule(site, { more: `<database url="sqlite:own.db" table="t"/>` }))).rejects.toThrow(
      /SQLite file .*own\.db, which machines cannot share/,
    );
    const withFiles = (files) =>
      rule(site).replace(`id="t"`, `id="t" files="${files}"`).replace(`css="h1"`, `css="img@src" type="file"`);
    const warnings = async (files) => (await run(withFiles(files))).messages.join();
    expect([await warnings("here"), await warnings("here")]).toEqual(["", ""]);
    expect(await warnings("there")).toMatch(/files folder .*there is not the one/);

    const absent = db.url.replace("sluice@", "sluice:s3cret@") + "_absent";
    const error = await run(rule(site), { state: absent }).catch((thrown) => thrown);
    expect(error.message).toMatch(/^cannot connect to the state database postgres:\/\/127[^@]*does not exist/);
  }, 120_000);
});
