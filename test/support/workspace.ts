import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished } from "vitest";
import { loadTask } from "../../app/index.ts";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const SLUICE = path.join(ROOT, "dist/app/sluice.js");

export const jsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** An empty folder for one test, with ways to use Sluicebox in it. Workers and commands run from the build. */
export function workspace() {
  const dir = realpathSync(mkdtempSync(path.join(tmpdir(), "sluice-test-")));
  const children = [];
  onTestFinished(() => {
    for (const child of children) child.kill("SIGKILL");
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });

  function write(name, content) {
    const file = path.join(dir, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** Starts the command. `output` fills as it runs. */
  function start(args, env = {}) {
    const child = spawn(process.execPath, [SLUICE, ...args], { cwd: dir, env: { ...process.env, ...env } });
    children.push(child);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    const done = new Promise((resolve) =>
      child.on("close", (status, signal) => resolve({ status, signal, ...output })),
    );
    return { child, output, done };
  }

  /** Runs the command to its end, and checks its exit status. */
  async function sluice(args, { status = 0, env = {} } = {}) {
    const result = await start(args, env).done;
    expect(result.status, result.stderr).toBe(status);
    return result;
  }

  /** Runs a rule through the library, which is quicker than the command, and checks how the run ended. */
  async function run(rule, { status = "ok", params = {}, ...options } = {}) {
    const task = await loadTask(write("RDF.xml", rule), { params });
    const [records, problems, messages] = [[], [], []];
    const onEvent = (event) => (event.problem ? problems.push(event.problem) : messages.push(event.message));
    const started = task.run({ state: path.join(dir, ".sluice"), onEvent, ...options });
    for await (const record of started.records()) records.push(record);
    const summary = await started.done;
    expect(summary.status, JSON.stringify(problems)).toBe(status);
    return { records, problems, messages, summary };
  }

  function sqlite(file, statement) {
    const db = new Database(path.resolve(dir, file));
    try {
      const prepared = db.prepare(statement);
      return prepared.reader ? prepared.all() : prepared.run();
    } finally {
      db.close();
    }
  }

  return { dir, write, start, sluice, run, sqlite };
}
