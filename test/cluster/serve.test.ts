import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Links } from "../../cluster/sockets/links.ts";
import { Listener } from "../../cluster/sockets/listener.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith, findProgram } from "../support/needs.ts";
import { startServer } from "../support/server.ts";
import { ROOT, workspace } from "../support/workspace.ts";

const PATIENT = { timeout: 60_000, interval: 100 };
const SECRET = "a secret that the nodes share";
const env = { SLUICE_CLUSTER_SECRET: SECRET };
const PYTHON = { found: Boolean(findProgram("python3")), install: "Python (apt-get install python3)" };
const DOCUMENTS = Array.from({ length: 60 }, (_, index) => ({
  id: `d${index}`,
  title: `apple ${index}`,
  kind: "fruit",
  url: `https://fruit.example/${index}`,
}));
const RULE = `<task id="notes">
  <filter id="note" in="note.html"><key id="text" css="p"/></filter>
  <filter id="searchable" class="index" in="note.text"/>
</task>`;

async function freeAddress() {
  const listener = new Listener({ secret: SECRET }, {});
  return listener.listen("127.0.0.1:0").finally(() => listener.close());
}

test.each([
  [["serve", ".", "--listen", "127.0.0.1:0"], env, /add --state postgres/],
  [["serve", ".", "--listen", "7400"], env, /HOST:PORT/],
  [["cluster", "--state", "folder"], {}, /PostgreSQL/],
])("%j is refused", async (args, variables, message) => {
  expect((await workspace().sluice(args, { status: 2, env: variables })).stderr).toMatch(message);
});

describeWith("three nodes in one folder", POSTGRES, () => {
  let postgres, dir, a, b, c;
  const started = [];

  async function startNode(priority, more = {}) {
    const id = await freeAddress();
    const args = ["--state", postgres.url, "--listen", id, "--priority", String(priority)];
    const node = await startServer({ dir, env, args: [...args, "--join", a?.id ?? id], token: a?.token, ...more });
    started.push(node);
    return Object.assign(node, { id });
  }
  const shape = async (node) => {
    const { leader, members } = await node.api("GET", "/api/cluster");
    return [leader, members.map(({ id }) => id)];
  };
  const settles = (...nodes) =>
    expect.poll(() => shape(nodes[0]), PATIENT).toEqual([nodes[0].id, nodes.map(({ id }) => id)]);
  const search = (node, query = "apple") => node.api("GET", `/api/search?q=${query}&limit=100&facets=true`);
  const findsAll = (node) => expect.poll(() => search(node), PATIENT).toMatchObject({ total: 60, partial: false });
  const shares = async () => (await b.api("GET", "/api/cluster")).members.map(({ load }) => load.documents);
  const nodePath = ({ id }) => `/api/cluster/nodes/${encodeURIComponent(id)}`;

  beforeAll(async () => {
    postgres = await startPostgres();
    dir = mkdtempSync(path.join(tmpdir(), "sluice-cluster-"));
    a = await startNode(3, { files: { "rules/notes.xml": RULE, "rules/note.html": "<p>a quince</p>" } });
    [b, c] = await Promise.all([startNode(2), startNode(1, { rules: "none" })]);
  });
  afterAll(async () => {
    await Promise.all(started.map((node) => node.close()));
    await postgres?.stop();
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });

  test("each holds a shard, and any answers for all", async () => {
    await c.api("POST", "/api/index/documents", { documents: DOCUMENTS });
    await settles(a, b, c);
    const isSpread = (counts) => counts.every(Boolean) && counts[0] + counts[1] + counts[2] === 60;
    await expect.poll(shares, PATIENT).toSatisfy(isSpread);
    for (const node of [a, b, c]) await findsAll(node);
    expect((await search(b)).facets.kind).toEqual([{ value: "fruit", count: 60 }]);
  });

  test("sluice cluster shows them, and which lacks a rule", async () => {
    const { sluice } = workspace();
    const status = async (...more) => (await sluice(["cluster", "--state", postgres.url, ...more])).stdout;
    await expect
      .poll(async () => JSON.parse(await status("--json")), PATIENT)
      .toMatchObject({
        leader: a.id,
        members: [{ status: "leader" }, { id: b.id, priority: 2, differing: [] }, { differing: ["notes"] }],
      });
    expect(await status()).toMatch(
      new RegExp(`^leader ${a.id}, epoch \\d+, 3 members\n[^]*${c.id} +member +1 .*notes`),
    );
  });

  test("a run's documents and the command line's reach every node", async () => {
    const { sluice, write } = workspace();
    const state = ["--state", postgres.url];
    await a.api("POST", "/api/tasks/notes/start", {});
    await sluice(["index", "add", write("more.jsonl", '{"id": "q", "title": "quince"}'), ...state]);
    await expect.poll(() => search(c, "quince"), PATIENT).toMatchObject({ total: 2 });
    for (const [secret, said] of [
      [SECRET, /^$/],
      ["", /is copied/],
    ]) {
      const found = await sluice(["search", "quince", "--json", ...state], { env: { SLUICE_CLUSTER_SECRET: secret } });
      expect([JSON.parse(found.stdout), found.stderr]).toMatchObject([{ total: 2 }, expect.stringMatching(said)]);
    }
  });

  test("a rule's search of the shared index sees every shard", async () => {
    const { sluice, write } = workspace();
    write(
      "RDF.xml",
      `<task id="find"><filter id="hit" in="text:apple" class="websearch">
         <option name="provider" value="index"/><option name="url" value="shared:"/><option name="results" value="99"/>
       </filter></task>`,
    );
    await sluice(["run", "RDF.xml", "--state", postgres.url], { env });
    expect(await postgres.query("select from public.find")).toHaveLength(DOCUMENTS.length);
  });

  describeWith("the example client", PYTHON, () => {
    test("searches over the socket", async () => {
      const client = path.join(ROOT, "examples/cluster-client/search.py");
      const ask = async (query, variables = env) => {
        const options = { env: { ...process.env, ...variables } };
        return JSON.parse((await promisify(execFile)("python3", [client, c.id, query], options)).stdout);
      };
      expect(await ask("apple and 17")).toMatchObject({ id: 1, result: { total: 1, hits: [{ id: "d17" }] } });
      expect(await ask("(apple")).toMatchObject({ error: { code: "bad-query", position: 1 } });
      await expect(ask("apple", { SLUICE_CLUSTER_SECRET: "wrong" })).rejects.toThrow(/\nthe secret is wrong/);
    });
  });

  test.each([
    [{ type: "other" }, "bad-request"],
    [{ type: "search", query: "apple", options: { limit: 0 } }, "bad-request"],
    [{ type: "share", version: 1, method: "clearLog", args: [] }, "bad-request"],
    [{ type: "share", version: 2, method: "kept", args: [] }, "protocol-version"],
    [{ type: "election", version: 2 }, "protocol-version"],
    [
      {
        type: "election",
        version: 1,
        cluster: "another",
        from: { id: "127.0.0.1:0", priority: 9, isDraining: false },
        message: { type: "join" },
      },
      "other-cluster",
    ],
  ])("the socket refuses %j", async (request, code) => {
    const links = new Links({ secret: SECRET });
    onTestFinished(() => links.close());
    await expect(links.request(a.id, request, PATIENT.timeout)).rejects.toMatchObject({ code });
  });

  test("an admin calls an election", async () => {
    const { epoch } = await c.api("GET", "/api/cluster");
    await expect.poll(async () => (await c.api("POST", "/api/cluster/election")).epoch, PATIENT).toBeGreaterThan(epoch);
    await settles(a, b, c);
  });

  test("when the leader is killed, the next leads and its shard is rebuilt", async () => {
    await a.kill();
    const { partial, total } = await search(c);
    expect(partial || total === 60).toBe(true);
    await settles(b, c);
    await findsAll(c);
    expect((await b.api("GET", "/api/cluster")).absent).toMatchObject([{ id: a.id }]);
    await b.api("DELETE", nodePath(a));
    expect((await b.api("GET", "/api/cluster")).absent).toEqual([]);
  });

  test("a node that is drained hands over its shard and the lead, and stops when it is removed", async () => {
    await c.api("PATCH", nodePath(b), { draining: true, priority: 7 });
    await expect.poll(shares, PATIENT).toEqual([62, 0]);
    await settles(c, b);
    await findsAll(b);
    await c.api("DELETE", nodePath(b));
    expect(await b.exited).toEqual({ status: 0, signal: null });
    await settles(c);
    expect((await c.as("admin")("DELETE", nodePath(c))).status).toBe(409);
    expect((await c.as("admin")("PATCH", nodePath(b), { priority: 1 })).status).toBe(404);
  });
});
