import { existsSync, readdirSync, readFileSync } from "node:fs";
import { load } from "cheerio";
import { expect, test } from "vitest";
import { describeWith } from "../support/needs.ts";
import { example, served } from "./support.ts";

const BOOK = "/usr/share/doc/debian-handbook/html/zh-CN";
const NEEDS = { found: existsSync(BOOK), install: "the Debian handbook (apt-get install debian-handbook)" };

const withoutSpaces = (text) => text.replace(/\s/g, "");

describeWith("the Debian handbook", NEEDS, () => {
  test("its next links lead to every page, and a second run adds none", async () => {
    const { run, sqlite } = example("debian-handbook");
    const book = await served(BOOK);
    const files = readdirSync(BOOK).filter((name) => name.endsWith(".html"));
    expect(files.length).toBeGreaterThan(100);
    expect((await run({ book })).records.new).toBe(files.length);
    expect((await run({ book })).records).toMatchObject({ new: 0, changed: 0, unchanged: files.length });

    const rows = sqlite("handbook.db", "select * from sections");
    expect(rows).toHaveLength(files.length);
    expect(rows[0].title).toBe("Debian 管理员手册");
    for (const file of files) {
      const $ = load(readFileSync(`${BOOK}/${file}`, "utf8"), { xml: true });
      const { title, content } = rows.find(({ url }) => url === `${book}/${file}`);
      expect(withoutSpaces(title), file).toBe(withoutSpaces($("head > title").text()));
      expect(withoutSpaces(content), file).toBe(withoutSpaces($(".docnav.top").nextUntil(".docnav").text()));
    }
  });
});
