import { existsSync, readFileSync } from "node:fs";
import { getPriority } from "node:os";
import path from "node:path";
import { expect, test } from "vitest";
import { serve } from "../../support/server.ts";
import { linksTo, serve as serveSite } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { gate, isAlive, PATIENT, rule, runsOf, runToEnd, start, taskWith, titlesOf } from "./support.ts";

/** Its second page answers only once `open` is called. */
async function slowSite() {
  const { open, route } = gate("<h1>B</h1>");
  return { ...(await serveSite({ "/": linksTo("/a", "/b"), "/a": "<h1>A</h1>", "/b": route })), open };
}

const halfDone = { state: "running", lastRun: { status: "running", records: { new: 1 } } };

/** A database class runs on its process's main thread. This one misbehaves at its first record only. */
const misbehaving = (id, code) => ({
  [`rules/${id}.xml`]: `<task id="${id}">
    <filter id="f" in="page.html"><key id="title" css="h1"/></filter><database url="sqlite:${id}.db" class="./${id}.ts"/></task>`,
  [`rules/${id}.ts`]: `import { existsSync, writeFileSync } from "node:fs";
    import { DatabaseTask } from "sluicebox";
    export default class extends DatabaseTask {
      async run() {
        if (existsSync("${id}.pid")) return;
        writeFileSync("${id}.pid", String(process.pid));
        ${code};
      }
    }`,
  "rules/page.html": "<h1>A</h1>",
});

async function pidOf(server, id) {
  const file = path.join(server.dir, `${id}.pid`);
  await expect.poll(() => existsSync(file) && readFileSync(file, "utf8"), PATIENT).toBeTruthy();
  return Number(readFileSync(file, "utf8"));
}

test("a run goes on after SIGKILL and SIGTERM, but not after a person has stopped it", async () => {
  const [site, other] = [await slowSite(), await slowSite()];
  const server = await serve({ files: { "rules/a.xml": rule("a", site.url), "rules/b.xml": rule("b", other.url) } });
  for (const id of ["a", "b"]) await start(server, id);
  for (const id of ["a", "b"]) await taskWith(server, id, halfDone);
  await server.api("POST", "/api/tasks/b/stop");
  const stopped = { state: "idle", lastRun: { status: "interrupted" } };
  await taskWith(server, "b", stopped);

  await server.restart("SIGKILL");
  await expect.poll(() => site.hits("/b"), PATIENT).toBe(2);
  expect(await server.kill("SIGTERM")).toEqual({ status: 0, signal: null });
  site.open();
  await server.restart();
  await taskWith(server, "a", { state: "idle", health: "ok" });
  expect([(await runsOf(server, "a")).length, site.hits("/a"), await titlesOf(server, "a")]).toEqual([
    1,
    1,
    ["A", "B"],
  ]);
  expect(await server.api("GET", "/api/tasks/b")).toMatchObject(stopped);
  expect(other.hits("/b")).toBe(1);

  // The half-done run cannot serve the edited rule.
  other.open();
  const { version } = await server.api("GET", "/api/tasks/b");
  server.write("rules/b.xml", rule("b", other.url).replace('css="h1"', 'css="body h1"'));
  await taskWith(server, "b", { version: expect.not.stringMatching(version) });
  await expect(start(server, "b", { mode: "retry" })).rejects.toThrow("rule-changed");
  const recentRuns = [{ status: "abandoned" }, { status: "ok" }];
  expect(await runToEnd(server, "b")).toMatchObject({ recentRuns });
});

test("a run that crashes is resumed, while another that hangs holds nothing up", async () => {
  const server = await serve({
    files: { ...misbehaving("waits", "await new Promise(() => {})"), ...misbehaving("exits", "process.exit(7)") },
  });
  for (const id of ["waits", "exits"]) await start(server, id);
  await taskWith(server, "exits", { state: "idle", health: "ok", recentRuns: [{ records: { new: 1 } }] });
  expect(server.output.stderr).toContain("exited with status 7");
  expect(await server.api("GET", "/metrics")).toContain('sluice_run_crashes_total{task="exits"} 1');
  expect((await server.api("GET", "/api/tasks/waits")).state).toBe("running");
});

test("a run yields the processor, keeps within the bound, and dies with the server even while it spins", async () => {
  const files = { ...misbehaving("spins", "for (;;);"), ...misbehaving("next", "") };
  const server = await serve({ files, env: { SLUICE_MAX_RUNS: "1" } });
  for (const id of ["spins", "next"]) await start(server, id);
  expect((await server.api("GET", "/api/tasks/next")).state).toBe("waiting");
  const pid = await pidOf(server, "spins");
  expect(getPriority(pid)).toBe(Math.min(19, getPriority() + 5));
  await server.kill();
  await expect.poll(() => isAlive(pid), PATIENT).toBe(false);
});

test("sluice run beside a server is shown, is not overlapped, and is refused only for a running task", async () => {
  const [site, other] = [await slowSite(), await slowSite()];
  const { dir, start: command, sluice } = workspace();
  const server = await serve({
    dir,
    files: { "rules/a.xml": rule("a", site.url), "rules/b.xml": rule("b", other.url) },
  });
  await start(server, "b");
  const beside = command(["run", "rules/a.xml"]);
  for (const id of ["a", "b"]) await taskWith(server, id, halfDone);
  expect((await sluice(["run", "rules/b.xml"], { status: 2 })).stderr).toContain("already running");
  const refusalOf = async (action) => (await server.as("admin")("POST", `/api/tasks/a/${action}`)).body.error.code;
  expect([await refusalOf("start"), await refusalOf("stop")]).toEqual(["already-running", "run-by-command"]);

  server.write("rules/a.xml", rule("a", site.url, 'autotime="every 1s"'));
  const isOverdue = async () => Date.now() - Date.parse((await server.api("GET", "/api/tasks/a")).nextRun) > 500;
  await expect.poll(isOverdue, PATIENT).toBe(true);
  expect(site.hits("/")).toBe(1);
  site.open();
  expect((await beside.done).status).toBe(0);
  const starters = async () => (await runsOf(server, "a")).map(({ by }) => by).slice(-2);
  await expect.poll(starters, PATIENT).toEqual(["schedule", null]);
});
