import { expect, test, vi } from "vitest";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { heading, items, itemsOf, latch, next, task } from "../rules.ts";

const blog = (site) =>
  task(
    `<filter id="list" in="${site.url}/"><rows css="li"/><key id="n"/></filter>
    <filter id="post" in="${site.url}/post/\${list.n}"><key id="title" css="h1"/></filter>
    <filter id="comment" in="${site.url}/said/\${list.n}"><page css=".next@href"/><rows css="li"/><key id="text"/></filter>
    <database url="sqlite:b.db" hashcode="list.n"><setup>create table if not exists t (title, said)</setup>
      <sql>insert into t values (\${post.title}, \${comment.text[]})</sql></database>`,
  );
const stored = (space) => space.sqlite("b.db", "select title || said as row from t order by 1").map(({ row }) => row);

test("a record is published when its own branches are complete, and one that waits survives a kill", async () => {
  const [asked, slow] = [latch(), latch()];
  const site = await serve({
    "/": items(1, 2, 3),
    "/said/1": items("a", "b"),
    "/said/2": items("c") + next("/more"),
    "/more": () => (asked.open(), slow.opened),
    "/said/3": answer(404),
    "*": heading,
  });
  const space = workspace();
  space.write("RDF.xml", blog(site));
  const { child, done } = space.start(["run", "RDF.xml"]);
  await asked.opened;
  await vi.waitFor(() => expect(stored(space)).toEqual(['/post/1["a","b"]', "/post/3[]"]), 60_000);
  child.kill("SIGKILL");
  await done;
  slow.open(items("d"));
  const { records, summary } = await space.run(blog(site));
  expect(stored(space)).toEqual(['/post/1["a","b"]', '/post/2["c","d"]', "/post/3[]"]);
  expect([records.length, summary.run, summary.records.new, site.hits("/"), site.hits("/said/1")]).toEqual([
    3, 1, 3, 1, 1,
  ]);
});

test("a record with a failed branch is held back, and the next run publishes it", async () => {
  const routes = {
    "/": items(1, 2),
    "/said/1": items("a"),
    "/said/2": items("b") + next("/more"),
    "/more": answer(500),
    "*": heading,
  };
  const site = await serve(routes);
  const space = workspace();
  expect((await space.run(blog(site), { status: "failed" })).summary.records).toMatchObject({ new: 1, failed: 1 });
  routes["/more"] = items("c");
  await space.run(blog(site));
  expect(stored(space)).toEqual(['/post/1["a"]', '/post/2["b","c"]']);
});

test("a record sees the first row of another root filter", async () => {
  const site = await serve({ "/": items("a", "b"), "/rate": "<p>7</p><p>8</p>" });
  const rate = `<filter id="rate" in="${site.url}/rate"><rows css="p"/><key id="rate"/></filter>`;
  const { records } = await workspace().run(task(itemsOf(site.url), rate));
  expect(records).toEqual([
    { text: "a", rate: "7" },
    { text: "b", rate: "7" },
  ]);
});

test("a key that is empty in every row draws a warning", async () => {
  const site = await serve({ "/": items("a", "b", "<b>c</b>") });
  const { messages } = await workspace().run(
    task(itemsOf(site.url, '<key id="rare" css="b"/><key id="typo" css=".prise"/>')),
  );
  expect(messages).toEqual([expect.stringMatching(/"f.typo" has no value in any of the 3 rows/)]);
});

test("a record whose hashcode is all null fails, and one that no statement takes is counted", async () => {
  const routes = { "/": items("<b>a</b> 1", "nameless") };
  const site = await serve(routes);
  const { run } = workspace();
  const rule = task(
    itemsOf(site.url, '<key id="name" css="b"/>'),
    '<database url="sqlite:x.db" hashcode="f.name"><sql>select ${f.text}</sql></database>',
  );
  expect((await run(rule, { status: "failed" })).problems).toMatchObject([{ code: "null-hashcode" }]);
  routes["/"] = items("<b>a</b> 2");
  expect((await run(rule)).summary.records).toMatchObject({ changed: 1, untaken: 1 });
});

test.each([
  ["<p>no list</p>", /"f" matched nothing/],
  [items("text"), /"below" had nothing to read/],
])("a run without a record names the filter at fault: %s", async (page, message) => {
  const site = await serve({ "/": page });
  const below = '<filter id="below" in="f.url"><key id="h" css="h1"/></filter>';
  const { problems } = await workspace().run(task(itemsOf(site.url, '<key id="url" css="a@href"/>'), below), {
    status: "failed",
  });
  expect(problems).toMatchObject([{ message: expect.stringMatching(message) }]);
});
