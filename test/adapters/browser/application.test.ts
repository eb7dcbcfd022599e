// The steps on a single-page application that others wrote: docsify, from its npm package.
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { describeWith, findProgram } from "../../support/needs.ts";
import { serve } from "../../support/site.ts";
import { ROOT, workspace } from "../../support/workspace.ts";
import { typed } from "../http/fetcher.ts";

const PAGES = { README: "Welcome", pan: "Gold pan", sieve: "Steel sieve", bottle: "Gold bottle" };
const script = (name) => typed("text/javascript", readFileSync(path.join(ROOT, "node_modules/docsify/dist", name)));
const markdown = (text) => typed("text/markdown", text);

async function read(filter) {
  const links = Object.entries(PAGES).slice(1);
  const site = await serve({
    "/": `<!doctype html><div id="app"></div><script>$docsify = { loadSidebar: true, search: "auto" }</script>
      <script src="/docsify.js"></script><script src="/search.js"></script>`,
    "/docsify.js": script("docsify.min.js"),
    "/search.js": script("plugins/search.min.js"),
    "/_sidebar.md": markdown(links.map(([name, title]) => `- [${title}](${name}.md)`).join("\n")),
    ...Object.fromEntries(
      Object.entries(PAGES).map(([name, title], at) => [
        `/${name}.md`,
        markdown(`# ${title}\n\nAll about it. ${links[at] ? `[Next](${links[at][0]}.md ':class=next')` : ""}`),
      ]),
    ),
  });
  const { records, messages } = await workspace().run(
    `<task id="t"><filter id="f" in="${site.url}/">${filter}</filter></task>`,
  );
  expect(messages).toEqual([]);
  return records.map(({ title }) => title).sort();
}

const found = process.env.SLUICE_CHROMIUM ?? findProgram("chromium");
describeWith("docsify", { found, install: "Chromium (apt install chromium)" }, () => {
  test.each([
    ["its routes are followed", '<follow css=".sidebar-nav a"/>'],
    ["its pages are clicked through", '<page click="a.next"/>'],
  ])("%s", async (_, onward) => {
    const titles = await read(
      `<request render="true" wait="body:has(.sidebar-nav a) article h1"/>${onward}<key id="title" css="article h1"/>`,
    );
    expect(titles).toEqual(Object.values(PAGES).sort());
  });

  test("its search is filled in", async () => {
    const titles = await read(`<request render="true">
        <waitfor css="article h1"/><fill css="input[type=search]" value="gold"/><waitfor css=".matching-post"/>
      </request><rows css=".matching-post"/><key id="title" css=".title"/>`);
    expect(titles).toEqual(["Gold bottle", "Gold pan"]);
  });
});
