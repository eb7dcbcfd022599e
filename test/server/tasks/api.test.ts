import { readFileSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { unzipSync } from "fflate";
import iconv from "iconv-lite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startServer } from "../../support/server.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { gate, PATIENT, rule, runsOf, runToEnd, start, taskWith, titlesOf } from "./support.ts";

const NOWHERE = "http://127.0.0.1:9/";
let server;
const admin = (...request) => server.as("admin")(...request);
const create = (name, text) => server.api("POST", "/api/rules", { name, text });
const at = (name) => `/api/rules/file?name=${encodeURIComponent(name)}`;
const onDisk = (name) => path.join(server.dir, "rules", name);

beforeAll(async () => {
  const gbk = `<?xml version="1.0" encoding="GBK"?>\r\n<!-- 新闻 -->\r\n${rule("gbk", NOWHERE)}`;
  server = await startServer({
    files: {
      "rules/gbk.xml": iconv.encode(gbk, "gbk"),
      "rules/sitemap.xml": "<urlset/>",
      "rules/wrong.xml": `<task id="wrong" motto="hunter2"/>`,
      "outside/secret.xml": rule("secret", NOWHERE),
    },
  });
});
afterAll(() => server.close());

describe("runs", () => {
  test("a run is watched, fails in part, is retried, and its records are paged and exported", async () => {
    const slow = gate("<h1>乙</h1>");
    const pages = { "/": linksTo("/a", "/b", "/c"), "/a": "<h1>甲</h1>", "/b": slow.route, "/c": answer(500) };
    const site = await serve(pages);
    await create("news/RDF.xml", rule("新闻", site.url));
    const id = encodeURIComponent("新闻");
    expect(await server.api("GET", `/api/tasks/${id}`)).toMatchObject({
      file: "news/RDF.xml",
      health: "new",
      nextRun: null,
      filters: [
        { id: "list", parent: null, children: ["item"] },
        { id: "item", parent: "list", keys: ["title"] },
      ],
    });
    expect((await admin("POST", `/api/tasks/${id}/start`, { mode: "retry" })).body.error.code).toBe("nothing-to-retry");

    const headers = { authorization: `Bearer ${server.token}` };
    const stream = await fetch(`${server.url}/api/progress?task=${id}`, { headers });
    await start(server, "新闻");
    expect((await admin("POST", `/api/tasks/${id}/start`)).status).toBe(409);
    let received = "";
    for await (const text of stream.body.pipeThrough(new TextDecoderStream())) {
      received += text;
      const statuses = [...received.matchAll(/^data: (.*)\n/gm)].map(([, json]) => JSON.parse(json));
      if (statuses.some(({ state, lastRun }) => state === "running" && lastRun?.filters.list.rows === 3)) slow.open();
      if (statuses.at(-1)?.state === "idle" && statuses.at(-1).health === "failing") break;
    }
    const [{ run, by }] = await runsOf(server, id);
    expect(by).toBe("admin");
    expect(await server.api("GET", `/api/runs/${run}/problems`)).toMatchObject({
      total: 1,
      items: [{ kind: "page", filter: "item", url: `${site.url}/c` }],
    });

    pages["/c"] = "<h1>丙</h1>";
    expect(await runToEnd(server, "新闻", { mode: "retry" })).toMatchObject({ health: "ok", recentRuns: [{ run }] });
    expect(site.hits("/a")).toBe(1);

    const first = await server.api("GET", `/api/tasks/${id}/records?limit=2`);
    const second = await server.api("GET", `/api/tasks/${id}/records?limit=2&after=${first.next}`);
    expect([first.total, second.next]).toEqual([3, null]);
    expect([...first.items, ...second.items].map(({ values }) => values.title)).toEqual(["丙", "乙", "甲"]);
    expect(await server.api("GET", `/api/tasks/${id}/records/${first.items[0].hashcode}`)).toEqual(first.items[0]);
    expect((await admin("GET", `/api/tasks/gbk/records/${first.items[0].hashcode}`)).status).toBe(404);

    for (const format of ["jsonl", "json", "csv", "xlsx"]) {
      const response = await fetch(`${server.url}/api/tasks/${id}/export?format=${format}`, { headers });
      expect(response.headers.get("content-disposition")).toContain(`UTF-8''${id}.${format}`);
      const bytes = Buffer.from(await response.arrayBuffer());
      const text = (format === "xlsx" ? Buffer.concat(Object.values(unzipSync(bytes))) : bytes).toString();
      expect(text.match(/[甲乙丙]/g).sort()).toEqual(["丙", "乙", "甲"]);
    }
    expect((await admin("GET", "/metrics")).body).toContain('sluice_runs_total{task="新闻",status="ok"} 1');
  });

  test("a schedule starts runs that do not overlap, until it is paused", async () => {
    const site = await serve({ "/": linksTo("/a"), "/a": "<h1>A</h1>" });
    await create("tick.xml", rule("tick", site.url, 'autotime="every 1s"'));
    await expect.poll(async () => (await runsOf(server, "tick")).length, PATIENT).toBeGreaterThan(1);
    const paused = await server.api("PUT", "/api/tasks/tick/schedule", { paused: true });
    expect(paused).toMatchObject({ pausedBy: "admin", nextRun: null });
    await taskWith(server, "tick", { state: "idle" });
    const [later, earlier] = await runsOf(server, "tick");
    expect(later).toMatchObject({ by: "schedule", status: "ok" });
    expect(earlier.endedAt <= later.startedAt && earlier.due < later.due).toBe(true);
    expect((await server.api("GET", "/api/runs?task=tick&limit=1")).next).toBe(later.run);
    expect(await titlesOf(server, "tick")).toEqual(["A"]);
  });

  test("a run that cannot begin says why", async () => {
    const database = `<database url="sqlite:x.db"><sql>insert into absent values (\${item.title})</sql><setup>no sql</setup></database>`;
    await create("bad.xml", rule("bad", NOWHERE, "", database));
    expect(await runToEnd(server, "bad")).toMatchObject({
      health: "failing",
      error: expect.stringContaining("syntax"),
    });
  });

  test.each([
    ["GET", "/api/tasks/gbj", 404, 'did you mean "gbk"'],
    ["GET", "/api/progress?task=gbj", 404, "no task"],
    ["POST", "/api/tasks/gbk/stop", 409, "not running"],
    ["GET", "/api/runs/9999", 404, "no run"],
    ["GET", "/api/tasks/gbk/export?database=x", 400, "no database"],
    ["GET", "/api/tasks/gbk/records?limit=0", 400, "limit"],
  ])("%s %s is answered with %i", async (method, address, status, message) => {
    const error = { message: expect.stringContaining(message) };
    expect(await admin(method, address)).toMatchObject({ status, body: { error } });
  });

  test("chores show their next time", async () => {
    const { items } = await server.api("GET", "/api/chores");
    expect(Date.parse(items.find(({ name }) => name === "prune run requests").nextRun)).toBeGreaterThan(Date.now());
  });
});

describe("rule files", () => {
  test("a draft's mistakes come with their places, and are not saved", async () => {
    const text = rule("draft", NOWHERE).replace("list.url", "list.ulr");
    const diagnostics = [{ code: "unknown-key", file: "draft.xml", line: 4 }];
    const body = { name: "draft.xml", text };
    expect(await server.api("POST", "/api/rules/validate", body)).toMatchObject({ isBroken: true, diagnostics });
    expect(await admin("POST", "/api/rules", body)).toMatchObject({ status: 422, body: { error: { diagnostics } } });
    expect((await admin("GET", at("draft.xml"))).status).toBe(404);
    const twin = await admin("POST", "/api/rules", { name: "twin.xml", text: rule("gbk", NOWHERE) });
    expect(twin.body.error.diagnostics).toMatchObject([{ code: "duplicate-id", line: 1, column: 11 }]);
  });

  test("of two editors, one gets a conflict", async () => {
    const { text, revision } = await create("shared.xml", rule("shared", NOWHERE));
    const edits = ["1", "2"].map((hour) => text.replace('id="shared"', `id="shared" autotime="${hour}"`));
    const answers = await Promise.all(edits.map((each) => admin("PUT", at("shared.xml"), { text: each, revision })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(readFileSync(onDisk("shared.xml"), "utf8")).toBe(answers.find(({ status }) => status === 200).body.text);
    expect((await admin("DELETE", `${at("shared.xml")}&revision=${revision}`)).status).toBe(409);
    await server.api("DELETE", at("shared.xml"));
    expect((await admin("GET", "/api/tasks/shared")).status).toBe(404);
  });

  test("a GBK file is read as text, and saved as UTF-8 that says so, with its line ends", async () => {
    const { text, revision } = await server.api("GET", at("gbk.xml"));
    const { mode } = statSync(onDisk("gbk.xml"));
    const saved = await server.api("PUT", at("gbk.xml"), { text: text.replace("新闻", "新闻😀"), revision });
    expect(saved.diagnostics).toEqual([]);
    expect(readFileSync(onDisk("gbk.xml"), "utf8")).toMatch(/^<\?xml .*"UTF-8"\?>\r\n<!-- 新闻😀 -->\r\n/);
    expect(statSync(onDisk("gbk.xml")).mode).toBe(mode);
  });

  test("names that are not those of rule files in the folder are refused", async () => {
    symlinkSync(path.join(server.dir, "outside"), onDisk("link"));
    const absolute = path.join(server.dir, "outside/secret.xml");
    const names = ["../outside/secret.xml", absolute, "link/secret.xml", "link/new.xml", "a\\..\\b.xml", "a.ts"];
    for (const name of [...names, ".hidden/a.xml", "node_modules/a.xml", "gbk.xml/a.xml", "a\0.xml"]) {
      const statuses = [
        (await admin("GET", at(name))).status,
        (await admin("DELETE", at(name))).status,
        (await admin("POST", "/api/rules", { name, text: rule("new", NOWHERE) })).status,
      ];
      expect(statuses, name).toEqual([400, 400, 400]);
    }
    expect((await admin("DELETE", at("sitemap.xml"))).status).toBe(404);
    expect((await admin("POST", "/api/rules", { name: "sitemap.xml", text: rule("new", NOWHERE) })).status).toBe(409);
  });

  test("only an admin sees the lines of a broken file", async () => {
    expect(JSON.stringify((await server.api("GET", "/api/tasks")).brokenFiles)).toContain("hunter2");
    const { body } = await server.as("reader")("GET", "/api/tasks");
    expect(body.brokenFiles).toMatchObject([{ name: "wrong.xml" }]);
    expect(JSON.stringify(body)).not.toContain("hunter2");
  });
});
