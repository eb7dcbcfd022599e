import { expect } from "vitest";
import { PATIENT, runToEnd } from "../server/tasks/support.ts";
import { serve } from "../support/server.ts";
import { openShop } from "./shop.ts";

const rule = (id, { task = "", database = "", more = "" }) => `<task id="${id}" timezone="Asia/Shanghai"${task}>
  <http proxy="\${env.SHOP}"/>
  <filter id="list" in="http://shop.test/">
    <rows css="a"/>
    <key id="url" css="@href"/>
  </filter>
  <filter id="item" in="list.url">
    <key id="title" css="h1"/>
  </filter>${more}
  <database table="${id}" hashcode="list.url"${database}/>
</task>
`;

const INDEXING = `
  <filter id="searchable" class="index" in="item.title">
    <key id="title" value="\${item.title}"/>
  </filter>`;

/** The last lies outside the served folder, since a server would resume it. */
const RULES = {
  "rules/shop.xml": rule("shop", { task: ' autotime="07:30"', more: INDEXING }),
  "rules/held.xml": rule("held", { database: ' review="true"' }),
  "cut/cut.xml": rule("cut", {}),
};

/** What a server says of the state. It must say the same, or more, in every later release. */
const ASKED = [
  "/api/tasks/shop",
  "/api/tasks/shop/records",
  "/api/runs?task=shop",
  "/api/review",
  "/api/review?status=rejected",
  "/api/review/log",
  "/api/users",
  "/api/tokens",
  "/api/settings",
  "/api/audit",
  "/api/subscriptions",
  "/api/libraries/keywords/mining",
  "/api/index/words/synonyms",
  "/api/index/words/blocked",
  "/api/index/weights",
  "/api/search/document?id=manual",
];
/** These depend on the time or on the code. */
const PASSING = ["usedAt", "version", "diagnostics"];

/** Uses every service that keeps something, and leaves a run cut short. Gives what the tests will need to know. */
export async function fillState({ dir, write, start, sluice }, args) {
  const shop = await openShop();
  const { env } = shop;
  for (const [name, text] of Object.entries(RULES)) write(name, text);
  const server = await serve({ dir, args, env });
  const { api } = server;
  await api("PUT", "/api/tasks/shop/schedule", { paused: true });
  await api("PATCH", "/api/settings", { webhookHosts: [shop.site.host] });
  const webhook = { url: `${shop.site.url}/hook` };
  const { id, feeds } = await api("POST", "/api/subscriptions", { task: "shop", webhook });
  await api("PATCH", `/api/subscriptions/${id}`, { paused: true });
  await api("POST", "/api/subscriptions", { search: { q: "sieve" } });
  await api("POST", "/api/libraries/keywords/mining", { entries: ["placer", "淘金"] });
  await api("POST", "/api/index/words/synonyms", { entries: ["sieve, riddle"] });
  await api("POST", "/api/index/words/blocked", { entries: ["mercury"] });
  await api("PUT", "/api/index/weights", { kind: "source", name: "books", weight: 2 });
  const manual = { id: "manual", title: "Panning for beginners", body: "Swirl the pan.", source: "books" };
  await api("POST", "/api/index/documents", { documents: [{ ...manual, date: "2020-05-01" }] });
  await runToEnd(server, "shop");
  await runToEnd(server, "held");

  const { items } = await api("GET", "/api/review");
  const [pan, sieve] = ["Gold pan", "Classifier sieve"].map((name) => items.find(({ title }) => title === name));
  await server.as("editor")("PATCH", `/api/review/${pan.id}`, { version: pan.version, set: { title: "Steel pan" } });
  await api("POST", "/api/review/reject", { items: [{ id: sieve.id }] });

  const answers = {};
  for (const address of ASKED) answers[address] = without(PASSING, await api("GET", address));
  await server.kill("SIGTERM");

  await sluice(["test", "rules/shop.xml", "--save", "--state", "trial"], { env });

  shop.holds = "/box";
  const cut = start(["run", "cut/cut.xml", ...args], env);
  const lastRun = async () => JSON.parse((await sluice(["runs", "--json", "--limit", "1", ...args])).stdout)[0];
  await expect.poll(lastRun, PATIENT).toMatchObject({ task: "cut", records: { new: 2 } });
  cut.child.kill("SIGKILL");
  await cut.done;
  return { token: server.token, subscription: id, feed: new URL(feeds.json).pathname, answers };
}

const without = (names, value) =>
  JSON.parse(JSON.stringify(value, (name, inner) => (names.includes(name) ? undefined : inner)));
