import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Listener } from "../../cluster/sockets/listener.ts";
import { gate, PATIENT, start, taskWith } from "../server/tasks/support.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { startServer } from "../support/server.ts";
import { answer, linksTo, serve as serveSite } from "../support/site.ts";

const secret = "a secret that the nodes share";
const env = { SLUICE_CLUSTER_SECRET: secret, SLUICE_TAKEOVER: "3s" };
const PLUGIN = `import { FilterThread } from "sluicebox";
import { word } from "./word.ts";
export default class extends FilterThread { static keys = ["word"]; run() { return [{ word }]; } }`;
const fragment = (value) => `<fragment><key id="note" value="${value}"/></fragment>`;
const plain = (id, remark = "") => `<task id="${id}"><filter id="f" in="text:${remark}x"><key id="k"/></filter></task>`;

describeWith("nodes with folders of their own", POSTGRES, () => {
  let postgres, a, b;
  const started = [];

  async function startNode(priority, files = {}) {
    const listener = new Listener({ secret }, {});
    const id = await listener.listen("127.0.0.1:0").finally(() => listener.close());
    const args = ["--state", postgres.url, "--listen", id, "--priority", String(priority), "--join", a?.id ?? id];
    const node = Object.assign(await startServer({ env, args, token: a?.token, files }), { id });
    started.push(node);
    return node;
  }
  const textOn = (node, name) => {
    const file = path.join(node.dir, "rules", name);
    return existsSync(file) ? readFileSync(file, "utf8") : undefined;
  };
  const reaches = (node, name, text) => expect.poll(() => textOn(node, name), PATIENT).toBe(text);
  const drain = (node, draining) => a.api("PATCH", `/api/cluster/nodes/${encodeURIComponent(node.id)}`, { draining });

  beforeAll(async () => {
    postgres = await startPostgres();
    a = await startNode(2, { "rules/old.xml": plain("old", "newer") });
    await vi.waitUntil(async () => (await postgres.query("select from sluice.rule_files")).length > 0, PATIENT);
    b = await startNode(1, { "rules/old.xml": plain("old", "older") });
  });
  afterAll(async () => {
    await Promise.all(started.map((node) => node.close()));
    await postgres?.stop();
  });

  test("a node that joins with another version takes the cluster's, and keeps its own aside", async () => {
    await reaches(b, "old.xml", plain("old", "newer"));
    const aside = readdirSync(path.join(b.dir, "rules")).find((name) => name.includes(".conflict-"));
    expect(textOn(b, aside)).toBe(plain("old", "older"));
  });

  test("a save, a clash of two saves and a deletion hold on every node, and a mistake stays where it is", async () => {
    const { revision, diagnostics } = await b.api("POST", "/api/rules", {
      name: "sub/x.xml",
      text: plain("x", "hush-hush"),
    });
    expect(diagnostics).toEqual([]);
    const save = (node) =>
      node.as("admin")("PUT", "/api/rules/file?name=sub/x.xml", { text: plain("x", node.id), revision });
    const saves = await Promise.all([a, b].map(save));
    expect(saves.map(({ status }) => status).sort()).toEqual([200, 409]);
    const { text } = saves.find(({ status }) => status === 200).body;
    for (const node of [a, b]) await reaches(node, "sub/x.xml", text);
    const stored = JSON.stringify(
      await postgres.query("select content from sluice.rule_files union select content from sluice.rule_versions"),
    );
    expect(stored).not.toMatch(/hush-hush|PHRhc2sg/);

    a.write("rules/old.xml", "<task");
    await taskWith(a, "old", { health: "broken" });
    await a.api("DELETE", "/api/rules/file?name=sub/x.xml");
    await reaches(b, "sub/x.xml", undefined);
    expect(textOn(b, "old.xml")).toBe(plain("old", "newer"));
  });

  test("a rule brings its fragment and its plug-in, and a run keeps them through an edit and a change of node", async () => {
    const slow = gate("<h1>2</h1>");
    const site = await serveSite({ "/": linksTo("/1", "/2"), "/1": "<h1>1</h1>", "/2": slow.route });
    const edit = (word) => {
      a.write("rules/lib/word.ts", `export const word = "${word}";`);
      a.write("rules/keys.xml", fragment(word));
    };
    edit("first");
    a.write("rules/lib/plugin.ts", PLUGIN);
    a.write(
      "rules/words.xml",
      `<task id="words"><filter id="list" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
        <filter id="page" in="list.url" class="./lib/plugin.ts"><include file="keys.xml"/></filter>
        <database table="words" hashcode="list.url"/></task>`,
    );
    const { version } = await taskWith(b, "words", { state: "idle" });
    const words = async () =>
      (await postgres.query("select word || note as both from public.words")).map(({ both }) => both);

    await drain(b, true);
    await start(a, "words");
    await taskWith(a, "words", { lastRun: { records: { new: 1 } } });
    edit("second");
    await reaches(b, "keys.xml", fragment("second"));
    await reaches(b, "lib/word.ts", `export const word = "second";`);
    await expect.poll(async () => (await b.api("GET", "/api/tasks/words")).version, PATIENT).not.toBe(version);
    await drain(a, true);
    await expect.poll(() => a.output.stderr, PATIENT).toContain("a run was stopped");
    await drain(b, false);
    slow.open();
    await taskWith(b, "words", { state: "idle", lastRun: { status: "ok" } });
    expect(await words()).toEqual(["firstfirst", "firstfirst"]);

    await start(a, "words");
    await expect.poll(words, PATIENT).toEqual(["secondsecond", "secondsecond"]);
    await drain(a, false);
  });

  test("a file that one node downloaded is previewed and served by the other, also once the first is gone", async () => {
    const content = `A report\n${randomBytes(1_500_000).toString("hex")}`;
    const site = await serveSite({
      "/": linksTo("/report.txt"),
      "/report.txt": answer(200, { "content-type": "text/plain" }, content),
    });
    await drain(a, true);
    await a.api("POST", "/api/rules", {
      name: "files.xml",
      text: `<task id="files"><filter id="f" in="${site.url}/"><key id="file" css="a@href" type="file"/></filter></task>`,
    });
    await start(a, "files");
    await taskWith(a, "files", { state: "idle", lastRun: { status: "ok" } });
    const [{ hashcode }] = (await a.api("GET", "/api/tasks/files/records")).items;
    const { files } = await a.api("GET", `/api/previews?id=${hashcode}`);
    expect(files).toMatchObject([{ bytes: content.length }]);
    const query = `id=${hashcode}&file=${files[0].key}`;
    await a.api("GET", `/api/previews/view?${query}`);
    await b.kill();
    expect((await a.api("GET", `/api/previews/file?${query}`)) === content).toBe(true);
  });
});
