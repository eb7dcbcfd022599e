import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { POSTGRES, startPostgres } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

const [KEY, TOKEN] = ["0ldkeyofthesite", "t0kenofthatrun"];

/** Stores records with a key and a token in clear, as 0.1.0 did, and runs the task again with another key. */
async function upgrade(space, options, forgetBlocks) {
  const names = ["green tea", "black tea"];
  const site = await serve({
    "/token": () => `<b>${names.length > 1 ? TOKEN : "anotherT0ken"}</b>`,
    "/": ({ url }) => names.map((name) => `<li><a href="/${name[0]}${url.slice(1)}">${name}</a>`).join(""),
  });
  const rule = (key, header) => `<task id="t">
    <filter id="auth" in="${site.url}/token"><key id="token" css="b"/></filter>
    <filter id="list" in="${site.url}/?k=${key}"><request><header name="${header}" value="\${auth.token}"/></request>
      <rows css="li"/><key id="url" css="a@href"/><key id="title" css="a"/></filter>
    <filter id="i" class="index" in="list.title"><key id="body" value="\${list.title} \${list.url}"/></filter></task>`;
  // Under these names neither is known for a secret.
  await space.run(rule(KEY, "X-Plain"), options);
  await forgetBlocks();
  names.pop();
  vi.stubEnv("KEY", "th3NewKeyOfTheSite");
  onTestFinished(() => vi.unstubAllEnvs());
  const { summary } = await space.run(rule("${env.KEY}", "Authorization"), options);
  expect(summary.records).toMatchObject({ new: 0, changed: 0, unchanged: 1 });
}

test("the first run after an upgrade takes out the earlier secrets, and every record stays the same record", async () => {
  const space = workspace();
  await upgrade(space, {}, () => space.sqlite(".sluice/state.db", "delete from memory where space = 'blocks 1'"));
  const files = readdirSync(space.dir, { recursive: true }).filter((name) =>
    statSync(path.join(space.dir, name)).isFile(),
  );
  const leaking = files.filter((name) =>
    [KEY, TOKEN].some((secret) => readFileSync(path.join(space.dir, name)).includes(secret)),
  );
  // The user's table keeps the row that the site no longer has.
  expect(leaking).toEqual([".sluice/data.db"]);
  expect(space.sqlite(".sluice/data.db", "select token from t order by title")).toEqual([
    { token: TOKEN },
    { token: "${auth.token}" },
  ]);
  expect((await space.sluice(["search", "black", "--json"])).stdout).toContain("k=${env.KEY}");
});

test("the tasks of one file are scrubbed side by side", async () => {
  const space = workspace();
  const site = await serve({ "/": ({ url }) => `<a href="/a${url.slice(1)}">tea</a>` });
  const ids = ["a", "b", "c"];
  const task = (id, key) =>
    `<task id="${id}"><filter id="f" in="${site.url}/?k=${key}"><key id="url" css="a@href"/></filter></task>`;
  const run = (key) =>
    space.sluice(["run", space.write("RDF.xml", `<tasks>${ids.map((id) => task(id, key)).join("")}</tasks>`)], {
      env: { KEY },
    });
  await run(KEY);
  space.sqlite(".sluice/state.db", "delete from memory where space = 'blocks 1'");
  await run("${env.KEY}");
  expect(readFileSync(path.join(space.dir, ".sluice/state.db")).includes(KEY)).toBe(false);
});

describeWith("on PostgreSQL", POSTGRES, () => {
  test("the same holds for a shared state", async () => {
    const server = await startPostgres();
    onTestFinished(() => server.stop());
    await upgrade(workspace(), { state: server.url }, () =>
      server.query("delete from sluice.memory where space = 'blocks 1'"),
    );
    const [{ dump }] = await server.query("select schema_to_xml('sluice', true, false, '')::text as dump");
    expect([dump.includes("${env.KEY}"), dump.includes(KEY), dump.includes(TOKEN)]).toEqual([true, false, false]);
  });
});
