import { expect, test } from "vitest";
import { reject, reopen, unpublish } from "../../../services/review/decisions.ts";
import { INDEX, newsRule, newsSite, reviewing, story } from "./support.ts";

test("an unpublished record stays away through later runs, and comes back whole when it is approved again", async () => {
  const site = await newsSite({ "/a": story("Fair", "stalls"), "/b": story("Ferry", "boats") });
  const desk = await reviewing();
  const rule = newsRule(site.url, { more: INDEX });
  const decide = (decision, id) => decision(desk.review, [{ id }], "ann");
  const titles = () => desk.rows().map(({ title }) => title);
  await desk.run(rule);
  const { Fair: a, Ferry: b } = await desk.ids();
  await desk.edit(a, { set: { url: `${site.url}/moved` } });
  await desk.approve(a, b);
  await desk.publish();

  await decide(reopen, a);
  expect(await decide(reject, a)).toMatchObject({ done: [a], stillPublished: [a] });
  await decide(unpublish, a);
  expect(await desk.show(a)).toMatchObject({ status: "rejected", presence: "leaving" });
  expect((await decide(reopen, a)).refused).toMatchObject([{ message: expect.stringContaining("being unpublished") }]);

  // The decision is durable: the next run carries it out.
  site.routes["/a"] = story("Fair", "more stalls");
  await desk.run(rule);
  await desk.run(rule);
  expect([titles(), (await desk.show(a)).presence]).toEqual([["Ferry"], "absent"]);

  await decide(reopen, a);
  await desk.approve(a);
  await desk.publish();
  expect(titles()).toEqual(["Fair", "Ferry"]);

  await desk.sluice(["review", "unpublish", String(a), String(b)]);
  expect([titles(), await desk.list({ status: "rejected" })]).toMatchObject([
    [],
    [{ presence: "absent" }, { presence: "absent" }],
  ]);
});

test("a deletion that the database refuses is said, and the record is shown to be still published", async () => {
  const site = await newsSite({ "/a": story("Fair", "stalls") });
  const desk = await reviewing();
  await desk.run(
    newsRule(site.url, {
      sql: '<sql when="missing">insert into news (_hashcode) select null where json(${story.title})</sql>',
    }),
  );
  const { Fair: id } = await desk.ids();
  await desk.approve(id);
  await desk.publish();
  await unpublish(desk.review, [{ id }], "ann");
  await desk.publish();
  expect(await desk.show(id)).toMatchObject({
    presence: "published",
    problem: expect.stringContaining("malformed JSON"),
  });
  expect(desk.rows()).toHaveLength(1);
});
