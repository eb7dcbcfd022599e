import { readFileSync, renameSync } from "node:fs";
import path from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { serve } from "../support/site.ts";
import { workspace } from "../support/workspace.ts";

const NAMES = ["Copper kettle", "Walnut desk lamp", "Linen apron", "Garden shears", "Oak cutting board"];
const PATIENT = { timeout: 100_000, interval: 100 };

/** A list with detail pages, whose class names and first record can be changed. */
async function shop() {
  const look = { item: "item", sku: "sku", from: 0 };
  const site = await serve({
    "/": () =>
      `<ul>${NAMES.map((name, at) => `<li class="${look.item}"><a href="/item?${at}">${name}</a></li>`)
        .slice(look.from, look.from + 4)
        .join("")}</ul>`,
    "/item": ({ url }) => `<h1>Shop</h1><b class="${look.sku}">SKU-${url.at(-1)}00</b>`,
  });
  const rule = `<?xml version="1.0" encoding="GBK"?>
<task id="shop">
  <!-- 商品 -->
  <filter id="list" in="${site.url}/">
    <rows css='li.item'/>
    <key id="name" css="a"/>
    <key id="_link" css="a@href"/>
  </filter>
  <filter id="item" in="list._link">
    <key><id>sku</id><start><![CDATA[<b class="sku">]]></start><end>&lt;</end></key>
  </filter>
</task>
`.replaceAll("\n", "\r\n");
  return { site, look, rule };
}

test("test shows rows, saves them, and checks them offline wherever the rule is moved", async () => {
  const [{ site, rule }, { dir, write, sluice }] = [await shop(), workspace()];
  write("a/shop.xml", rule);
  const { stdout } = await sluice(["test", "a/shop.xml", "--save"]);
  expect(stdout).toMatch(/^list: 4 rows from 1 page\n +name +_link\n1 +Copper kettle +http/);
  expect(stdout).toMatch(/item: 3 rows from 3 pages \(a run reads more\)\n[^]*filled +100%\n$/);

  renameSync(path.join(dir, "a"), path.join(dir, "b"));
  expect((await sluice(["test", "b/shop.xml", "--check"])).stdout).toBe("shop: passed, with 7 rows as saved\n");
  write("b/shop.xml", rule.replace('css="a"', 'css="a.name"'));
  const failed = await sluice(["test", "b/shop.xml", "--check"], { status: 1 });
  expect(failed.stdout).toContain('list.name, row 1: expected "Copper kettle", got null');
  expect(failed.stdout).toContain('b/shop.xml:6 error: key "list.name", at css');
  expect(site.requests).toHaveLength(4);
});

test("test --watch outlives a mistake, and tries each saved version", async () => {
  const [{ rule }, { write, start }] = [await shop(), workspace()];
  const file = write("shop.xml", "<task");
  const { output, child, done } = start(["test", "shop.xml", "--watch", "--filter", "list"]);
  await expect.poll(() => output.stderr, PATIENT).toMatch(/malformed-xml[^]*watching/);
  renameSync(write("new.xml", rule), file);
  await expect.poll(() => output.stdout, PATIENT).toContain("Garden shears");
  child.kill("SIGINT");
  expect((await done).status).toBe(130);
});

test.each(["a run", "a saved test"])(
  "repair mends a list and its details from %s, and changes no other byte",
  async (source) => {
    const [{ look, rule }, { write, sluice }] = [await shop(), workspace()];
    const file = write("shop.xml", iconv.encode(rule, "gbk"));
    await sluice(source === "a run" ? ["run", file] : ["test", file, "--save"]);
    Object.assign(look, { item: "card", sku: "code", from: 1 });
    if (source === "a run") {
      const { stdout } = await sluice(["repair", "shop.xml"]);
      expect(stdout).toContain("-    <rows css='li.item'/>\n+    <rows css='li.card'/>");
      expect(stdout).toMatch(/Oak cutting board[^]*SKU-100/);
      expect(readFileSync(file)).toEqual(iconv.encode(rule, "gbk"));
    }
    await sluice(["repair", "shop.xml", "--write"]);
    expect(readFileSync(file)).toEqual(
      iconv.encode(rule.replace("li.item", "li.card").replace('class="sku"', 'class="code"'), "gbk"),
    );
  },
);

test.each([
  [["test", "--filter", "lsit"], 'did you mean "list"?'],
  [["test", "--check"], "save a test first"],
  [["repair"], "no page is kept"],
])("%j is refused with a cure", async ([command, ...options], cure) => {
  const { write, sluice } = workspace();
  const file = write("r.xml", '<task id="t"><filter id="list" in="r.xml"><key id="k"/></filter></task>');
  expect((await sluice([command, file, ...options], { status: 2 })).stderr).toContain(cure);
});
