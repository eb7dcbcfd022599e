import { existsSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { ROOT } from "../support/workspace.ts";
import { proseOf, readPage } from "./markdown.ts";

const PAGES = globSync("**/*.md", { cwd: ROOT, ignore: ["**/node_modules", "dist"] });

function relativeLinksIn(page) {
  const prose = proseOf(readPage(page)).replace(/`[^`\n]*`/g, "");
  const links = Array.from(prose.matchAll(/\]\(([^)\s]+)|^\[[^\]]+\]: +(\S+)/gm), (match) => match[1] ?? match[2]);
  return links.filter((link) => !/^\w+:/.test(link));
}

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
  return Array.from(proseOf(readPage(page)).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function resolves(page, link) {
  const [file, anchor] = decodeURI(link).split("#");
  const target = file ? path.join(path.dirname(page), file) : page;
  if (!existsSync(path.join(ROOT, target))) return false;
  return anchor === undefined || !target.endsWith(".md") || anchorsOf(target).includes(anchor);
}

test.each(PAGES)("the relative links of %s resolve", (page) => {
  expect(relativeLinksIn(page).filter((link) => !resolves(page, link))).toEqual([]);
});

test.each([
  ["README.md", (page) => page.startsWith("docs/") && !page.startsWith("docs/zh-CN/")],
  ["README.zh-CN.md", (page) => page.startsWith("docs/zh-CN/")],
])("%s lists every page of the docs in its language", (readme, isListed) => {
  const pages = PAGES.filter(isListed);
  expect(pages.length).toBeGreaterThan(5);
  expect(relativeLinksIn(readme)).toEqual(expect.arrayContaining(pages));
});

test("the pages that the source names exist", () => {
  const ignore = ["**/node_modules", "dist", "test", "bench/.peers"];
  const files = globSync("**/*.{ts,tsx,mjs,txt}", { cwd: ROOT, ignore });
  const named = files.flatMap((file) => readPage(file).match(/(?<![\w/])docs\/[\w/-]+\.md(#[\w-]+)?/g) ?? []);
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter((link) => !resolves("README.md", link))).toEqual([]);
});
