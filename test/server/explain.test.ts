import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ProcessPool } from "../../engine/processes/pool.ts";
import { startServer } from "../support/server.ts";
import { serve } from "../support/site.ts";
import { workspace } from "../support/workspace.ts";
import { runToEnd, taskWith } from "./tasks/support.ts";

const NAMES = ["Copper kettle", "Walnut desk lamp", "Linen apron", "Garden shears", "Oak cutting board"];
const listWith = (name) =>
  `<h1>Shop</h1><ul>${NAMES.map((title, at) => `<li class="${name}"><a href="/${at}">${title}</a> <span class="price">$${at + 1}.50</span></li>`).join("")}</ul><script>alert(1)</script>`;
const ruleFor = ({ url }, inside) =>
  `<task id="shop">\n  <filter id="list" in="${url}/">\n    ${inside}\n  </filter>\n</task>\n`;

let server;
beforeAll(async () => (server = await startServer()));
afterAll(() => server.close());

test("a rule is built by picking elements of its page", async () => {
  const site = await serve({ "/": listWith("item") });
  let text = ruleFor(site, '<key id="name"/> <!-- kept -->');
  const page = (await server.api("POST", "/api/trials", { text })).trial.filters[0].pages[0].id;
  const { html } = await server.api("POST", "/api/trials/page", { text, page });
  expect(html).not.toContain("alert");
  const numberOf = (shown) => Number(/data-sluice="(\d+)"[^<]*$/.exec(html.slice(0, html.indexOf(shown)))[1]);
  const pick = (shown, choice) => ({ text, page, filter: "list", element: numberOf(shown), ...choice });
  for (const [shown, choice] of [
    ["Linen apron", { as: "rows" }],
    ["Linen apron", { as: "key", key: "name" }],
    ["$2.50", { as: "key" }],
    ["Linen apron", { as: "key", attribute: "href" }],
  ])
    ({ text } = await server.api("POST", "/api/trials/pick", pick(shown, choice)));

  const [filter] = (await server.api("POST", "/api/trials", { text })).trial.filters;
  expect(filter.rows[4].values).toEqual({ name: "Oak cutting board", price: 5.5, url: `${site.url}/4` });
  expect(filter.pages[0].elements.keys.price).toContain(numberOf("$2.50"));
  expect(text).toContain('<key id="name" css="a"/> <!-- kept -->\n    <key id="price" css=".price" type="number"/>');
  expect((await server.as("admin")("POST", "/api/trials/pick", pick("Shop", { as: "key" }))).body.error.code).toBe(
    "outside-rows",
  );
  expect(site.requests).toHaveLength(1);

  await server.api("POST", "/api/trials/save", { text });
  expect(await server.api("POST", "/api/trials/check", { text })).toMatchObject({ passed: true, rows: 5 });
  expect((await server.api("GET", "/api/trials/cache")).pages).toBe(1);
  await server.api("DELETE", "/api/trials/cache");
  expect(await server.api("GET", "/api/trials/cache")).toEqual({ pages: 0, bytes: 0 });
});

test("a mistake in the rule is an answer, and a file outside the folder is refused", async () => {
  expect(await server.api("POST", "/api/trials", { text: "<task" })).toEqual({
    tasks: [],
    diagnostics: [expect.objectContaining({ code: "malformed-xml" })],
  });
  expect((await server.as("admin")("POST", "/api/trials/save", { text: "", file: "../x.xml" })).body.error.code).toBe(
    "rule-name",
  );
});

test("a repair is proposed, and accepted only as it was proposed", async () => {
  const routes = { "/": listWith("item") };
  const text = ruleFor(await serve(routes), '<rows css="li.item"/><key id="name" css="a"/>');
  server.write("rules/shop.xml", text);
  await taskWith(server, "shop", { id: "shop" });
  await runToEnd(server, "shop");
  expect(await server.api("POST", "/api/tasks/shop/repair")).toMatchObject({ diff: "", changes: [], abstentions: [] });

  routes["/"] = listWith("card");
  const { proposal, trial } = await server.api("POST", "/api/tasks/shop/repair");
  expect(trial.filters[0].rowCount).toBe(5);
  const accept = () => server.as("admin")("POST", "/api/tasks/shop/repair/accept", { proposal });
  expect([(await accept()).status, (await accept()).status]).toEqual([204, 409]);
  expect(readFileSync(path.join(server.dir, "rules/shop.xml"), "utf8")).toBe(text.replace("li.item", "li.card"));
});

test("a process that overruns is replaced", async () => {
  const { dir, write } = workspace();
  write("spin.js", "for (;;);");
  const operations = new ProcessPool();
  const call = (text, timeoutMs) =>
    operations.module("authoring").tryRule({ state: [dir], file: path.join(dir, "r.xml"), text }, { timeoutMs });
  await expect(call('<task id="t"><filter id="f" in="spin.js" class="./spin.js"/></task>', 1500)).rejects.toMatchObject(
    { code: "time-limit" },
  );
  expect((await call("<task", 100_000)).diagnostics).toHaveLength(1);
  await operations.close();
});
