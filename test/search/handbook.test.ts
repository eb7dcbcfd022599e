import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { example, served } from "../examples/support.ts";
import { describeWith } from "../support/needs.ts";
import { open } from "./support.ts";

const BOOK = "/usr/share/doc/debian-handbook/html/zh-CN";
const NEEDS = { found: existsSync(BOOK), install: "the Debian handbook (apt-get install debian-handbook)" };

describeWith("searching the Debian handbook", NEEDS, () => {
  test("finds the pages on package management", async () => {
    const { dir, run } = example("handbook-search");
    const { records } = await run({ book: await served(BOOK) });
    const index = open(path.join(dir, ".sluice"));
    expect(index.stats().documents).toBe(records.new);
    const pages = (query, limit = 10) => index.search(query, { limit }).hits.map(({ fields }) => fields);
    const names = (query) => pages(query).map(({ url }) => path.basename(url));

    expect(names("软件包 -内核")).toContain("sect.searching-packages.html");
    for (const { body } of pages("软件包 -内核", 200)) expect(body).not.toContain("内核");
    expect(index.search("ruanjianbao").searchedFor.query).toBe("软件包");
    expect(names("ruanjianbao")).toContain("sect.apt-get.html");
    expect(names("title:APT")).toContain("apt.html");
    for (const { title } of pages("title:APT")) expect(title).toMatch(/apt/i);
  });
});
