import { expect, onTestFinished, test } from "vitest";
import { newsRule, newsSite, story } from "../services/review/support.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { workspace } from "../support/workspace.ts";

test("sluice review takes records from the queue to the database, through a kill", async () => {
  const site = await newsSite({ "/a": story("A", "<p>one</p><p>two</p><p>three</p>"), "/b": story("B", "<p>b</p>") });
  const { run, sluice, start, write, sqlite } = workspace();
  // It dies inside the transaction of the first attempt.
  write(
    "save.js",
    `import { DatabaseTask } from "sluicebox";
    export default class extends DatabaseTask {
      run() { if (process.env.DIE) process.kill(process.pid, "SIGKILL"); }
    }`,
  );
  await run(newsRule(site.url, { database: 'table="news" hashcode="list.url" class="./save.js"' }));
  const { items } = JSON.parse((await sluice(["review", "--json", "--match", "/A"])).stdout);
  expect(items).toMatchObject([{ title: "A", version: 1 }]);
  const { id } = items[0];

  write("title.txt", Buffer.from([0xb4, 0xba, 0xbd, 0xda, 0xb7, 0xc5, 0xbc, 0xd9, 0x0d, 0x0a]));
  const edited = await sluice(["review", "edit", `${id}@1`, "--set-file", "title=title.txt", "--cut", "body=1-2"]);
  expect(edited.stdout).toContain("title (edited): 春节放假\nbody (edited):\n  1  three\n");
  expect((await sluice(["review", "approve", `${id}@1`], { status: 1 })).stderr).toMatch(/is at version 2, not 1/);

  expect((await start(["review", "approve", "--all"], { DIE: "1" }).done).signal).toBe("SIGKILL");
  expect(sqlite(".sluice/data.db", "select * from news")).toEqual([]);
  expect((await sluice(["review", "publish"])).stderr).toContain("published 2 records");
  expect(sqlite(".sluice/data.db", "select title, body, _links from news order by title")).toEqual([
    { title: "B", body: "<p>b</p>", _links: "[]" },
    { title: "春节放假", body: "<p>three</p>", _links: "[]" },
  ]);
});

describeWith("PostgreSQL", POSTGRES, () => {
  test("sluice review related searches the shared index", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const site = await newsSite({ "/a": story("A", "<p>nugget</p>"), "/b": story("B", "<p>b</p>") });
    const { sluice, write } = workspace();
    const shared = (...args) => sluice([...args, "--state", postgres.url]);
    const json = async (...args) => JSON.parse((await shared(...args, "--json")).stdout);
    await shared("run", write("RDF.xml", newsRule(site.url, { database: 'table="news" hashcode="list.url"' })));
    const [a, b] = (await json("review")).items.map(({ id }) => String(id));
    await shared("review", "approve", a);
    const { hashcode, title } = await json("review", "show", a);
    await shared("index", "add", write("a.jsonl", JSON.stringify({ id: hashcode, body: "placer" })));
    expect((await json("review", "related", b, "placer")).published).toMatchObject([{ title }]);
  });
});
