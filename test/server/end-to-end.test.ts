import { expect, onTestFinished, test } from "vitest";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";
import { linksTo, serve as serveSite } from "../support/site.ts";
import { gate, PATIENT, runsOf } from "./tasks/support.ts";

const story = (title, text) => `<h1>${title}</h1><article>${text}</article>`;

describeWith("a served task", POSTGRES, () => {
  test("takes a record from a scheduled crawl, through review, to PostgreSQL, the index and a feed", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    // No key, so a second insert would show.
    await postgres.query("create table stories (url text, title text)");
    const slow = gate(story("Ferry", "The night crossing ends in March."));
    const bridge = story("Brigde reopens", "Traffic crosses the estuary again.");
    const site = await serveSite({ "/": linksTo("/bridge", "/ferry"), "/bridge": bridge, "/ferry": slow.route });
    const rule = `<task id="news" autotime="every 1s">
      <filter id="list" in="${site.url}"><rows css="a"/><key id="url" css="@href"/></filter>
      <filter id="story" in="list.url"><key id="title" css="h1"/><key id="body" css="article"/></filter>
      <filter id="searchable" class="index" in="story.body"><key id="title" value="\${story.title}"/></filter>
      <database url="${postgres.url}" hashcode="list.url" review="true">
        <sql when="any">insert into stories values (\${list.url}, \${story.title})</sql>
      </database>
    </task>`;
    const server = await serve({ files: { "rules/news.xml": rule } });
    const { feeds } = await server.api("POST", "/api/subscriptions", { task: "news" });
    const waiting = async () => (await server.api("GET", "/api/review")).items;
    const titles = async () => ({
      stored: (await postgres.query("select title from stories")).map(({ title }) => title),
      found: (await server.api("GET", "/api/search?q=estuary")).hits.map(({ fields }) => fields.title),
      fed: (await server.request("GET", feeds.json)).body.items.map(({ title }) => title),
    });

    await expect.poll(waiting, PATIENT).toHaveLength(1);
    await server.restart("SIGKILL");
    slow.open();
    await expect.poll(waiting, PATIENT).toHaveLength(2);
    expect(await titles()).toEqual({ stored: [], found: [], fed: [] });

    const [{ id, version }, ferry] = await waiting();
    await server.api("PATCH", `/api/review/${id}`, { version, set: { title: "Bridge reopens" } });
    await server.api("POST", "/api/review/reject", { items: [{ id: ferry.id }] });
    expect(await server.api("POST", "/api/review/approve", { items: [{ id }] })).toMatchObject({ done: [id] });
    await server.restart("SIGKILL");
    const once = { stored: ["Bridge reopens"], found: ["Bridge reopens"], fed: ["Bridge reopens"] };
    await expect.poll(titles, PATIENT).toEqual(once);

    const [{ run }] = await runsOf(server, "news");
    const hasCrawledAgain = async () => (await runsOf(server, "news")).some((each) => each.run > run && each.endedAt);
    await expect.poll(hasCrawledAgain, PATIENT).toBe(true);
    expect([await titles(), await waiting()]).toEqual([once, []]);
    const runs = await runsOf(server, "news");
    expect(runs.at(-1)).toMatchObject({ by: "schedule", status: "ok" });
    expect(new Set(runs.map(({ due }) => due)).size).toBe(runs.length);
  });
});
