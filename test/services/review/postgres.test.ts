import { expect, onTestFinished, test } from "vitest";
import { countItems } from "../../../services/review/queue.ts";
import { related } from "../../../services/review/relatives.ts";
import { prunePages, sourcePage } from "../../../services/review/source-pages.ts";
import { POSTGRES, startPostgres } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { newsRule, newsSite, prose, reviewing, story } from "./support.ts";

describeWith("review with its state in PostgreSQL", POSTGRES, () => {
  test("two nodes that act at once neither lose an edit nor publish twice", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const site = await newsSite({ "/a": story("A", prose("a")), "/b": story("B", prose("a")), "/c": story("C", "c") });
    const nodes = [await reviewing(postgres.url), await reviewing(postgres.url)];
    const [one, two] = nodes;
    const rule = newsRule(site.url, { database: 'table="news" hashcode="story.title"' }).replace(' assets="true"', "");
    await one.run(rule);
    const { A: a, B: b, C: c } = await two.ids();
    expect(await two.ids({ duplicates: true, q: "/A" })).toEqual({ A: a });
    expect(Buffer.from((await sourcePage(two.review, a)).bytes).toString()).toBe(site.routes["/a"]);

    const edits = await Promise.allSettled(nodes.map((node) => node.edit(b, { version: 1, set: { title: "A" } })));
    expect(edits.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    const decisions = await Promise.all([one.approve(a), two.approve(b)]);
    expect(decisions.flatMap(({ refused }) => refused.map(({ code }) => code))).toEqual(["duplicate"]);
    const [winner] = decisions.flatMap(({ done }) => done);
    await one.edit(c, { link: [String(winner)] });
    await one.approve(c);
    await Promise.all(nodes.map((node) => node.publish()));
    const rows = await postgres.query("select title, _links as links from news order by title");
    expect(rows.map(({ title, links }) => [title, JSON.parse(links).map((link) => link.title)])).toEqual([
      ["A", []],
      ["C", ["A"]],
    ]);
    expect((await related(one.review, c, "a")).published).toMatchObject([{ id: winner }]);

    site.routes["/c"] = story("C", "changed");
    await two.run(rule);
    await prunePages(one.review);
    expect(await countItems(one.review)).toMatchObject([{ task: "news", pending: 2, published: 1 }]);
    expect(await postgres.query("select from sluice.review_pages")).toHaveLength(3);

    // What review fetches keeps to the cluster's share of each host, and is not taken for a run.
    await postgres.query("delete from sluice.hosts");
    await one.withTask(async (resources) => {
      await (await resources.fetcher()).fetch({ method: "GET", url: `${site.url}/a`, headers: {} });
      expect(await postgres.query("select from sluice.hosts")).toHaveLength(1);
      expect(await two.review.store.isLeased("news")).toBe(false);
    });
    expect(await postgres.query("select from sluice.processes")).toEqual([]);
  });
});
