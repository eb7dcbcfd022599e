// Runs the commands of the docs as they are written.
import { exec } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { blocksOf, readPage } from "../docs/markdown.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { serve as startSluice } from "../support/server.ts";
import { linksTo, serve } from "../support/site.ts";
import { workspace } from "../support/workspace.ts";
import { rule, runsOf, runToEnd, titlesOf } from "./tasks/support.ts";

const PAGES = ["docs/guides/server.md", "docs/guides/cluster.md", "docs/reference/api.md"];
const blocks = PAGES.flatMap((page) => blocksOf(readPage(page)));
function shell(name, cwd, env = {}) {
  const script = blocks.find(({ file }) => file === name).text.replaceAll("http://127.0.0.1:7700", "$SERVER");
  return promisify(exec)(script, { cwd, env: { ...process.env, no_proxy: "*", ...env } });
}

/** Fills a server, lets `move` take its state to another folder, and looks at what is there. */
async function roundTrip(args, move) {
  const pages = ["/a"];
  const site = await serve({ "/": () => linksTo(...pages), "*": ({ url }) => `<h1>${url}</h1>` });
  const [from, to] = [workspace().dir, workspace().dir];
  const files = { "rules/news.xml": rule("news", site.url, "", '<database table="news" hashcode="list.url"/>') };
  const first = await startSluice({ dir: from, files, args, setUp: false });
  const { stdout } = await shell("set-up.sh", from, { SERVER: first.url, SETUP_TOKEN: first.setupToken });
  first.token = /sluice_token_[\w-]+/.exec(stdout)[0];
  await runToEnd(first, "news");
  const { feeds } = await first.api("POST", "/api/subscriptions", { task: "news" });
  await first.kill("SIGTERM");

  await shell("backup.sh", from);
  copyFileSync(`${from}/backup.tar.gz`, `${to}/backup.tar.gz`);
  await shell("restore.sh", to);
  await move?.(to);
  rmSync(from, { recursive: true });

  const second = await startSluice({ dir: to, args, token: first.token });
  expect(await titlesOf(second, "news")).toEqual(["/a"]);
  pages.push("/b");
  await runToEnd(second, "news");
  expect(await runsOf(second, "news")).toMatchObject([{ records: { new: 1, unchanged: 1 } }, { records: { new: 1 } }]);
  const feed = await second.request("GET", new URL(feeds.json).pathname);
  expect(feed.body.items.map(({ title }) => title)).toEqual(["/b", "/a"]);
}

test("a state folder is restored from its backup", () => roundTrip([]));

describeWith("PostgreSQL", POSTGRES, () => {
  test("a shared state is restored from its dump", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    await roundTrip(["--state", postgres.url], async (folder) => {
      await shell("dump.sh", folder, { STATE_URL: postgres.url });
      await postgres.query("drop schema sluice cascade");
      await shell("undump.sh", folder, { STATE_URL: postgres.url });
    });
  });
});
