import { expect, test } from "vitest";
import { blocksOf, readPage } from "../docs/markdown.ts";
import { serve as startSluice } from "../support/server.ts";
import { answer, serve } from "../support/site.ts";
import { workspace } from "../support/workspace.ts";

const eventually = (read) => expect.poll(read, { timeout: 90_000 });
const ruleFor = (site) => `<task id="shop">
  <http retries="0"/>
  <filter id="list" in="${site.url}/">
    <rows css="li"/><key id="url" css="a@href"/><key id="title" css="a"/>
  </filter>
  <filter id="i" class="index" in="list.title"><key id="title" value="\${list.title}"/></filter>
  <database table="items" hashcode="list.url"/>
</task>`;

test("records, matches and failures reach webhooks and feeds, whoever runs the task and across a SIGKILL", async () => {
  let titles = ["Green tea", "Coffee"];
  const site = await serve({
    "/": (seen, response) =>
      titles ? titles.map((title, n) => `<li><a href="/${n}">${title}</a>`).join("") : answer(500)(seen, response),
  });
  const receiver = await serve({ "*": "ok" });
  const received = (path) =>
    receiver.requests.filter(({ url }) => url === path).map(({ body }) => JSON.parse(Buffer.from(body, "latin1")));
  const { dir, sluice } = workspace();
  const server = await startSluice({ dir, files: { "rules/shop.xml": ruleFor(site) } });
  const run = (status = 0) => sluice(["run", "rules/shop.xml"], { status });
  await run();

  const hook = (path, events?) => ({ url: receiver.url + path, events });
  const subscribe = (role, body) => server.as(role)("POST", "/api/subscriptions", body);
  expect((await subscribe("admin", { task: "shop", webhook: hook("/") })).body.error.code).toBe("private-address");
  await server.api("PATCH", "/api/settings", { webhookHosts: [receiver.host] });
  for (const [role, body, code] of [
    ["reader", { task: "shop", webhook: hook("/") }, "forbidden"],
    ["reader", {}, "no-source"],
    ["reader", { task: "shoop" }, "unknown-task"],
    ["reader", { search: { q: "(tea" } }, "bad-query"],
    ["reader", { task: "shop", search: { q: "tea" } }, "two-sources"],
    ["admin", { task: "shop", webhook: { url: "ftp://hooks.test/" } }, "bad-url"],
    ["admin", { task: "shop", webhook: hook("/", ["search.match"]) }, "bad-event"],
  ])
    expect((await subscribe(role, body)).body.error?.code).toBe(code);
  const add = (body) => server.api("POST", "/api/subscriptions", body);
  const ofTask = await add({ task: "shop", webhook: hook("/task", ["record.new", "record.changed"]) });
  const ofSearch = await add({ search: { q: "tea" }, webhook: hook("/search") });
  await add({ webhook: hook("/runs", ["run.failed"]) });
  const ofReader = (await subscribe("reader", { task: "shop" })).body;
  expect((await server.as("reader")("GET", "/api/subscriptions")).body.items).toEqual([{ ...ofReader, feeds: null }]);
  expect((await server.as("reader")("DELETE", `/api/subscriptions/${ofTask.id}`)).status).toBe(404);

  await server.kill();
  titles = ["Green tea, loose", "Coffee and tea", "白茶 tea", "Milk"];
  await run();
  await run();
  titles = undefined;
  await run(1);
  await server.restart();
  const undelivered = async () =>
    (await server.api("GET", "/api/subscriptions")).items.filter((one) => one.webhook?.pending);
  await eventually(() => received("/runs")).toMatchObject([
    { type: "run.failed", data: { task: "shop", run: { status: "failed" }, problems: [{ code: "http-500" }] } },
  ]);
  await eventually(undelivered).toEqual([]);
  expect(received("/task").map(({ type, data }) => `${type} ${data.record.title}`)).toEqual([
    "record.changed Green tea, loose",
    "record.changed Coffee and tea",
    "record.new 白茶 tea",
    "record.new Milk",
  ]);
  expect(received("/search").map(({ data }) => data.fields.title)).toEqual(["Coffee and tea", "白茶 tea"]);
  const { headers, body } = receiver.requests.findLast(({ url }) => url === "/search");
  const { text } = blocksOf(readPage("docs/reference/api.md")).find(({ file }) => file === "verify.mjs");
  const { isGenuine } = await import(server.write("verify.mjs", text));
  const isSignedFor = ({ webhook }) => isGenuine(headers, Buffer.from(body, "latin1"), webhook.secret);
  expect([isSignedFor(ofSearch), isSignedFor(ofTask)]).toEqual([true, false]);

  const titlesIn = async (address) => (await server.request("GET", address)).body.items.map(({ title }) => title);
  expect(await titlesIn(ofReader.feeds.json)).toEqual(["Milk", "白茶 tea", "Coffee and tea", "Green tea, loose"]);
  expect((await titlesIn(ofSearch.feeds.json)).sort()).toEqual(["Coffee and tea", "白茶 tea"]);
  const byHand = (...titles) => titles.map((title) => ({ id: title, title }));
  await server.api("POST", "/api/index/documents", { documents: byHand("Old cocoa") });
  const ofCocoa = await add({ search: { q: "cocoa" } });
  await server.api("POST", "/api/index/documents", { documents: byHand("Old cocoa", "Posted cocoa", "Juice") });
  const lines = byHand("Old cocoa", "Imported cocoa").map((document) => JSON.stringify(document));
  await sluice(["index", "add", server.write("more.jsonl", lines.join("\n"))]);
  expect(await titlesIn(ofCocoa.feeds.json)).toEqual(["Imported cocoa", "Posted cocoa"]);
  expect((await server.api("GET", "/feeds/search/json?q=milk")).items).toMatchObject([{ title: "Milk" }]);
  const atom = await server.request("GET", ofTask.feeds.atom);
  expect(atom.headers.get("content-type")).toBe("application/atom+xml; charset=utf-8");
  const again = await server.request("GET", ofTask.feeds.atom, undefined, {
    "if-none-match": atom.headers.get("etag"),
  });
  expect(again.status).toBe(304);

  const renewed = await server.api("PATCH", `/api/subscriptions/${ofTask.id}`, { renew: ["feeds"] });
  await server.api("DELETE", "/api/users/reader");
  for (const [{ feeds }, status] of [
    [ofTask, 404],
    [ofReader, 404],
    [renewed, 200],
  ])
    expect((await server.request("GET", feeds.rss)).status).toBe(status);
  await server.api("POST", `/api/subscriptions/${ofTask.id}/test`);
  await eventually(() => received("/task").at(-1).type).toBe("test");
  expect(server.output.stderr).not.toMatch(/sluice_feed|whsec_|"level":"error"/);
});
