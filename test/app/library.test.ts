import { expect, test } from "vitest";
import { loadTask, RuleError } from "../../app/index.ts";
import { heading, items, itemsOf, latch, listAndDetail, task, texts } from "../engine/rules.ts";
import { linksTo, serve } from "../support/site.ts";
import { workspace } from "../support/workspace.ts";

test("records come while the run goes on; a signal stops it, and the next run resumes", async () => {
  const slow = latch();
  const site = await serve({ "/": linksTo("/a", "/slow"), "/a": heading, "/slow": () => slow.opened });
  const { write, run, dir } = workspace();
  const rule = task(listAndDetail(site.url));
  const stop = new AbortController();
  const started = (await loadTask(write("RDF.xml", rule))).run({ state: `${dir}/.sluice`, signal: stop.signal });
  for await (const { text } of started.records()) stop.abort(text);
  expect([stop.signal.reason, (await started.done).status]).toEqual(["/a", "interrupted"]);
  slow.open("<h1>slow</h1>");
  expect(texts(await run(rule))).toEqual(["/a", "slow"]);
  expect(site.hits("/a")).toBe(1);
});

test("a signal that comes before the run has begun stops it in the same way", async () => {
  const site = await serve({ "/": items("a") });
  const { records } = await workspace().run(task(itemsOf(site.url)), {
    signal: AbortSignal.abort(),
    status: "interrupted",
  });
  expect([records, site.requests]).toEqual([[], []]);
});

test("loadTask picks a task and sets its parameters, or says what is wrong", async () => {
  const { write, dir } = workspace();
  write("two.html", items("a"));
  const one = task('<param id="name" default="two"/>', itemsOf("${param.name}.html"));
  const file = write("RDF.xml", `<tasks>${one}${one.replace('id="t"', 'id="u"')}</tasks>`);
  await expect(loadTask(file)).rejects.toThrow(/option "task".*t, u/);
  await expect(loadTask(file, { task: "u", params: { nmae: "x" } })).rejects.toThrow(/did you mean "name"/);
  await expect(loadTask(write("bad.xml", "<task>"))).rejects.toBeInstanceOf(RuleError);
  const loaded = await loadTask(file, { task: "u", params: { name: "two" } });
  expect(await loaded.run({ state: `${dir}/state` }).done).toMatchObject({ task: "u", records: { new: 1 } });
});
