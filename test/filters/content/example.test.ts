import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { example, served } from "../../examples/support.ts";
import { jsonLines, ROOT, workspace } from "../../support/workspace.ts";

test("the example stores each post of a paged thread once, and a later run adds a new reply", async () => {
  const { dir, run, sqlite } = example("forum");
  const site = await served(path.join(dir, "site"));
  const posts = () => sqlite("forum.db", "select * from posts order by thread, number");
  await run({ site });
  expect(posts().map(({ thread, number, author }) => `${path.basename(thread)} ${number} ${author}`)).toEqual([
    "thread-17.html 1 hazel",
    "thread-17.html 2 plot9",
    "thread-17.html 3 wren",
    "thread-17.html 4 hazel",
    "thread-17.html 5 plot9",
    "thread-18.html 1 wren",
  ]);
  expect(posts()[3]).toMatchObject({
    title: "Slugs are eating my lettuces",
    time: "2026-04-05T08:12:00+01:00",
    text: "Thirty-one under the plank this morning!",
    quotes: '["Lay a plank beside the row."]',
  });

  const lastPage = path.join(dir, "site/thread-17-page-2.html");
  const reply = `<div class="post"><div class="user-info"><a href="/members/ash">ash</a></div>
    <div class="post-head">7 April 2026, 07:00 #6</div><div class="post-text"><p>Ducks.</p></div></div>`;
  writeFileSync(lastPage, readFileSync(lastPage, "utf8").replace('<div class="pager">', `${reply}$&`));
  await run({ site });
  expect(posts()).toHaveLength(7);
  expect(posts()[5]).toMatchObject({ author: "ash", text: "Ducks." });
});

test("the command prints a thread's posts as JSON, and not as a text of JSON", async () => {
  const { stdout } = await workspace().sluice([
    "extract",
    "content",
    path.join(ROOT, "examples/forum/site/thread-17.html"),
  ]);
  expect(jsonLines(stdout)).toMatchObject([
    { kind: "forum", posts: [{ author: "hazel" }, { author: "plot9" }, { author: "wren" }] },
  ]);
});
