import { expect, test } from "vitest";
import { linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

test("the pages that share a lost thread are read again without a second request, whatever their size", async () => {
  const sizes = Array.from({ length: 30 }, (_, index) => (index % 10 === 9 ? 2_200_000 : 20_000) + index);
  const names = [...sizes.slice(0, 5), "spin", ...sizes.slice(5, 20), "exit", ...sizes.slice(20)];
  const site = await serve({
    "/": linksTo(...names.map((name) => `/${name}`)),
    "*": ({ url }) => (Number(url.slice(1)) ? "x".repeat(Number(url.slice(1))) : url.slice(1)),
  });
  const { write, run } = workspace();
  write(
    "size.mjs",
    `import { FilterThread } from "sluicebox";
    export default class extends FilterThread {
      static keys = ["size"];
      run({ text, bytes }) {
        if (text === "exit") process.exit();
        while (text === "spin");
        return [{ size: bytes.every((byte) => byte === 120) ? bytes.length : -1 }];
      }
    }`,
  );
  const { records, problems } = await run(
    `<task id="t"><http concurrency="16"/><filter id="list" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
      <filter id="page" in="list.url" class="./size.mjs" timeout="2s"/></task>`,
    { status: "failed" },
  );
  expect(records.map(({ size }) => size).sort()).toEqual(sizes.toSorted());
  expect(problems.map(({ url, code }) => [new URL(url).pathname, code]).sort()).toEqual([
    ["/exit", "filter-crash"],
    ["/spin", "filter-timeout"],
  ]);
  expect(site.requests).toHaveLength(names.length + 1);
});

test("other pages are read while a filter spins", async () => {
  const names = ["spin", ...Array.from({ length: 40 }, (_, index) => index)];
  const site = await serve({ "/": linksTo(...names.map((name) => `/${name}`)), "*": ({ url }) => url.slice(1) });
  const { dir, write, run } = workspace();
  write(
    "meet.mjs",
    `import { existsSync, writeFileSync } from "node:fs";
    import { FilterThread } from "sluicebox";
    const passed = ${JSON.stringify(`${dir}/passed`)};
    export default class extends FilterThread {
      static keys = ["name"];
      run({ text }) {
        while (text === "spin" && !existsSync(passed));
        if (Number(text) >= 20) writeFileSync(passed, "");
        return [{ name: text }];
      }
    }`,
  );
  const { records } = await run(
    `<task id="t"><http concurrency="1"/><filter id="list" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
      <filter id="page" in="list.url" class="./meet.mjs" timeout="20s"/></task>`,
  );
  expect(records).toHaveLength(names.length);
});

test("requests that are lost with a thread are sent again, and each page counts once", async () => {
  const names = ["spin", ...Array.from({ length: 60 }, (_, index) => index)];
  const late = (page) => new Promise((resolve) => setTimeout(resolve, 300, page));
  const site = await serve({
    "/": linksTo(...names.map((name) => `/${name}`)),
    "/spin": `<h1>${"a".repeat(60)}!</h1>`,
    "*": ({ url }) => late(`<h1>${"a".repeat(Number(url.slice(1)) + 1)}</h1>`),
  });
  const { records, problems, summary } = await workspace().run(
    `<task id="t"><http concurrency="16"/><filter id="list" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
      <filter id="page" in="list.url" timeout="1s"><key id="word" css="h1" regex="^((?:a+)+)$"/></filter></task>`,
    { status: "failed" },
  );
  expect(records.map(({ word }) => word.length).sort((a, b) => a - b)).toEqual(names.slice(1).map((name) => name + 1));
  expect(problems.map(({ url, code }) => [new URL(url).pathname, code])).toEqual([["/spin", "filter-timeout"]]);
  expect(summary.pages).toMatchObject({ fetched: names.length + 1, failed: 1 });
});
