import path from "node:path";
import pino from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { RunProcess } from "../../../services/tasks/run-process.ts";
import { ROOT, workspace } from "../../support/workspace.ts";

const TIMEOUTS = { silenceMs: 120_000, stallMs: 900_000, stopMs: 10_000 };
const plan = {
  http: { timeoutMs: 0, delayMs: 0, retries: 0 },
  filters: [],
  blocks: [],
  secrets: [{ name: "env.KEY", value: "hunter2", place: "setting" }],
};

/** A real process, which begins a run and then does this, under a watchdog whose clock the test moves. */
async function begin(code) {
  const lines = [];
  let onLine;
  const log = pino({}, { write: (line) => (lines.push(JSON.parse(line).msg), onLine?.()) });
  const script = `import { createJiti } from ${JSON.stringify(path.join(ROOT, "node_modules/jiti/lib/jiti.mjs"))};
    const { serveParent } = await createJiti(import.meta.url).import(${JSON.stringify(path.join(ROOT, "engine/processes/serve.ts"))});
    function run(_order, _signal, emit) {
      let pages = 0;
      const heartbeat = () => emit("heartbeat", { pages, pid: process.pid });
      let step = () => undefined;
      process.on("SIGUSR2", () => {
        step();
        heartbeat();
        // It is logged, which tells the test that the heartbeat has arrived.
        emit("event", { kind: "notice", message: "beat" });
      });
      heartbeat();
      ${code};
      return new Promise(() => undefined);
    }
    serveParent({ run: async () => ({ run }) });`;
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const file = workspace().write("child.mjs", script);
  let run;
  await new Promise((begun) => (run = new RunProcess({ task: { plan } }, TIMEOUTS, log, begun, file)));
  onTestFinished(async () => {
    run.stop();
    vi.advanceTimersByTime(11_000);
    vi.useRealTimers();
    await run.ended;
  });
  async function passMinutes(count) {
    for (let minute = 0; minute < count; minute++) {
      process.kill(run.progress.pid, "SIGUSR2");
      await new Promise((heard) => (onLine = heard));
      vi.advanceTimersByTime(60_000);
    }
  }
  return { run, lines, passMinutes };
}

test("a process that spins is ended, as a crash", async () => {
  const { run } = await begin("for (;;);");
  vi.advanceTimersByTime(121_000);
  expect(await run.ended).toMatchObject({ message: expect.stringContaining("no sign of life"), isLasting: false });
});

test("a run that gets nowhere is ended, though its process answers and will not stop", async () => {
  const { run, passMinutes } = await begin("");
  await passMinutes(16);
  expect(await run.ended).toMatchObject({ message: expect.stringContaining("got nowhere"), isLasting: false });
  expect(run.wasStopped).toBe(false);
});

test("a slow run that gets somewhere is left alone, until it is stopped", async () => {
  const { run, passMinutes } = await begin("step = () => pages++");
  await passMinutes(40);
  expect(run.hasProgressed).toBe(true);
  run.stop();
  vi.advanceTimersByTime(11_000);
  await run.ended;
  expect(run.wasStopped).toBe(true);
});

test("what a process prints is logged without its secrets, and not without end", async () => {
  const { lines } = await begin(`console.log("key hunter2\\n".repeat(2000))`);
  await expect.poll(() => lines.at(-1), { timeout: 60_000 }).toContain("not logged");
  expect([lines.length, lines[0]]).toEqual([1001, "key ${env.KEY}"]);
});
