import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { newsRule, newsSite, story } from "../services/review/support.ts";
import { serve } from "../support/server.ts";
import { PATIENT, runToEnd } from "./tasks/support.ts";

const PLUGIN = `import { existsSync } from "node:fs";
import { DatabaseTask } from "sluicebox";
export default class extends DatabaseTask {
  run() { if (existsSync(this.directory + "/crash")) process.kill(process.pid, "SIGKILL"); }
}`;

test("records are edited, linked and approved over HTTP, and a plug-in's crash only delays them", async () => {
  const site = await newsSite({ "/a": story("Fiar", '<a href="/more">more</a>') }, { "/more": story("More", "text") });
  const rule = newsRule(site.url, { database: 'table="news" hashcode="list.url" class="./save.js"' });
  const server = await serve({ files: { "rules/news.xml": rule, "rules/save.js": PLUGIN } });
  const crash = server.write("rules/crash", "");
  const get = (address) => server.api("GET", `/api/review${address}`);
  await runToEnd(server, "news");
  expect(await get("/counts")).toMatchObject({ items: [{ task: "news", pending: 1 }] });

  const [{ id, version }] = (await get("?task=news&duplicates=false")).items;
  const [{ record }] = (await server.api("POST", `/api/review/${id}/subpages`, {})).items;
  expect((await get(`/${id}/related`)).subpages).toEqual([record]);
  const edit = (body) => server.as("admin")("PATCH", `/api/review/${id}`, { version, ...body });
  expect((await edit({ set: { titel: "Fair" } })).status).toBe(400);
  const both = await Promise.all([1, 2].map(() => edit({ set: { title: "Fair" }, link: [record.ref] })));
  expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
  const decided = await server.api("POST", "/api/review/approve", { items: [{ id }, { id: record.id }, { id: 99 }] });
  expect(decided).toMatchObject({ done: [id, record.id], refused: [{ id: 99, code: "unknown-record" }] });

  await expect
    .poll(() => get(`/${id}`), PATIENT)
    .toMatchObject({ status: "approved", problem: expect.stringContaining("ended early") });
  rmSync(crash);
  await server.restart();
  await expect.poll(() => get(`/${id}`), PATIENT).toMatchObject({ status: "published", problem: null });
  expect((await get(`/log?record=${id}`)).items.map(({ by, action }) => `${by} ${action}`)).toEqual([
    "(sluicebox) publish",
    "admin approve",
    "admin edit",
    "admin fetch",
  ]);
});
