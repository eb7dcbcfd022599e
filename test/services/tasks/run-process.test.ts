import { once } from "node:events";
import pino from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { startChild } from "../../../services/tasks/child-process.ts";
import { RunProcess } from "../../../services/tasks/run-process.ts";
import { workspace } from "../../support/workspace.ts";

const PATIENCE = { silenceMs: 120_000, stallMs: 900_000, stopMs: 10_000 };
const plan = {
  http: { timeoutMs: 0, delayMs: 0, retries: 0 },
  filters: [],
  blocks: [],
  secrets: [{ name: "env.KEY", value: "hunter2", place: "setting" }],
};

/** A real process, which begins a run and then does this, under a watchdog whose clock the test moves. */
async function begin(code, log = pino({ level: "silent" })) {
  const script = `let pages = 0;
    const beat = (then) => process.send({ kind: "heartbeat", progress: { pages } }, then);
    beat(() => { ${code} });`;
  const child = startChild(workspace().write("child.mjs", script), "run");
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void (vi.useRealTimers(), child.kill("SIGKILL")));
  const run = new RunProcess(child, { plan }, PATIENCE, log, () => undefined);
  await once(child, "message");
  async function passMinutes(count) {
    for (let minute = 0; minute < count; minute++) {
      child.send("beat");
      await once(child, "message");
      vi.advanceTimersByTime(60_000);
    }
  }
  return { run, child, passMinutes };
}

test("a process that spins is ended, as a crash", async () => {
  const { run } = await begin("for (;;);");
  vi.advanceTimersByTime(121_000);
  expect(await run.ended).toMatchObject({ message: expect.stringContaining("no sign of life"), isLasting: false });
});

test("a run that gets nowhere is ended, though its process answers and will not stop", async () => {
  const { run, passMinutes } = await begin(`process.on("message", () => beat())`);
  await passMinutes(16);
  expect(await run.ended).toMatchObject({ message: expect.stringContaining("got nowhere"), isLasting: false });
  expect(run.wasStopped).toBe(false);
});

test("a slow run that gets somewhere is left alone, until it is stopped", async () => {
  const { run, child, passMinutes } = await begin(`process.on("message", () => beat(void pages++))`);
  await passMinutes(40);
  expect([child.killed, run.hasProgressed]).toEqual([false, true]);
  run.stop();
  vi.advanceTimersByTime(11_000);
  await run.ended;
  expect(run.wasStopped).toBe(true);
});

test("what a process prints is logged without its secrets, and not without end", async () => {
  const lines = [];
  const log = pino({}, { write: (line) => lines.push(JSON.parse(line).msg) });
  await begin(`console.log("key hunter2\\n".repeat(2000))`, log);
  await expect.poll(() => lines.at(-1), { timeout: 60_000 }).toContain("not logged");
  expect([lines.length, lines[0]]).toEqual([1001, "key ${env.KEY}"]);
});
