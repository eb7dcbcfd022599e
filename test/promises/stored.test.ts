// What each release stored is opened by the code of today, and used.
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { openIndex } from "../../app/index.ts";
import { PATIENT, runToEnd, titlesOf } from "../server/tasks/support.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { PASSWORD, serve } from "../support/server.ts";
import { workspace } from "../support/workspace.ts";
import { releases } from "./releases.ts";
import { openShop } from "./shop.ts";
import { restoreFolder, restorePostgres } from "./stored.ts";

const readJson = (folder, name) => JSON.parse(readFileSync(path.join(folder, name), "utf8"));
const column = (rows) => rows.map(({ title }) => title).sort();

/** `query` reads the tables that the tasks publish to. */
async function useWhole({ dir, sluice }, args, { token, subscription, feed, answers }, query) {
  const shop = await openShop();
  const { env } = shop;

  const resumed = await sluice(["run", "cut/cut.xml", "--json", ...args], { env });
  expect(JSON.parse(resumed.stdout)).toMatchObject({ run: 3, status: "ok", records: { new: 3 } });
  expect(shop.asked).toEqual(["/box"]);
  expect(column(await query("select title from cut"))).toEqual(["Classifier sieve", "Gold pan", "淘金溜槽"]);

  const server = await serve({ dir, args, env, token });
  const { api } = server;
  for (const [address, answer] of Object.entries(answers))
    expect(await api("GET", address), address).toMatchObject(answer);
  const login = await server.request("POST", "/api/session", { name: "editor", password: PASSWORD });
  expect(login.body.user).toEqual({ name: "editor", role: "editor" });
  const found = async (q) => column((await api("GET", `/api/search?q=${q}`)).hits.map(({ fields }) => fields));
  await expect.poll(() => found("riddle"), PATIENT).toEqual(["Classifier sieve"]);
  expect(column((await server.request("GET", feed)).body.items)).toEqual(await titlesOf(server, "shop"));

  // The deliveries that waited are sent, under the old secret.
  await api("PATCH", "/api/settings", { webhookHosts: [shop.site.host] });
  const change = { paused: false, webhook: { url: `${shop.site.url}/hook` } };
  await api("PATCH", `/api/subscriptions/${subscription}`, change);
  await expect.poll(() => shop.site.hits("/hook"), PATIENT).toBe(3);
  const { headers, body } = shop.site.requests.find(({ url }) => url === "/hook");
  const { secret } = answers["/api/subscriptions"].items.find(({ id }) => id === subscription).webhook;
  const hmac = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"));
  hmac.update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`, "latin1");
  expect(headers["webhook-signature"]).toBe(`v1,${hmac.digest("base64")}`);

  // The edit is published, and the rejected record does not come back.
  await sluice(["review", "approve", "--all", ...args], { env });
  const published = async () => column(await query("select title from held"));
  await expect.poll(published, PATIENT).toEqual(["Steel pan", "淘金溜槽"]);
  expect((await runToEnd(server, "held")).lastRun.review).toEqual({ waiting: 0, rejected: 1 });

  Object.assign(shop.goods, { "/sieve": "Brass sieve", "/scale": "Pocket scale" });
  expect((await runToEnd(server, "shop")).lastRun.records).toMatchObject({ new: 1, changed: 1, unchanged: 2 });
  await expect.poll(() => found("riddle"), PATIENT).toEqual(["Brass sieve"]);
}

describe.each(releases())("$version", ({ folder }) => {
  test("a state folder goes on as it was", async () => {
    const place = workspace();
    restoreFolder(folder, place.dir);
    await useWhole(place, [], readJson(folder, "folder.json"), (sql) => place.sqlite(".sluice/data.db", sql));
  });

  test("the hashcode table alone keeps a record from being written twice", async () => {
    const { dir, sluice, sqlite } = workspace();
    restoreFolder(folder, dir, ["data.db"]);
    const { stdout } = await sluice(["run", "rules/shop.xml", "--json"], { env: (await openShop()).env });
    expect(JSON.parse(stdout).records).toMatchObject({ new: 0, changed: 0, unchanged: 3 });
    expect(sqlite(".sluice/data.db", "select title from shop")).toHaveLength(3);
  });

  test("the index finds what it held, and takes more", async () => {
    const { dir } = workspace();
    restoreFolder(folder, dir, ["index.db", "usage.db"]);
    const index = await openIndex(path.join(dir, ".sluice"), { create: false });
    onTestFinished(() => index.close());
    await index.add([{ id: "new", title: "A new riddle" }]);
    for (const [query, titles] of [
      ["溜槽", ["淘金溜槽"]],
      ["taojin", ["淘金溜槽"]],
      ["sieve", ["A new riddle", "Classifier sieve"]],
      ["swirling source:books date:2020", ["Panning for beginners"]],
    ])
      expect(column(index.search(query).hits.map(({ fields }) => fields)), query).toEqual(titles);
  });

  test("a rule's saved test passes", async () => {
    const { dir, sluice } = workspace();
    restoreFolder(folder, dir, []);
    const shop = await openShop();
    expect((await sluice(["test", "rules/shop.xml", "--check"], { env: shop.env })).stdout).toContain("passed");
    expect(shop.asked).toEqual([]);
  });

  describeWith("PostgreSQL", POSTGRES, () => {
    test("a shared state goes on as it was", async () => {
      const place = workspace();
      const postgres = await startPostgres();
      onTestFinished(() => postgres.stop());
      await restorePostgres(folder, place.dir, postgres);
      await useWhole(place, ["--state", postgres.url], readJson(folder, "postgres.json"), postgres.query);
    });
  });
});
