// The steps that bring a clone to a built state.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

const STAMP = "node_modules/.sluicebox-installed";
process.chdir(path.join(import.meta.dirname, ".."));

export async function step(title, command, args) {
  console.error(`${title}…`);
  const startedAt = Date.now();
  const heartbeat = setInterval(
    () => console.error(`  still at it (${Math.round((Date.now() - startedAt) / 1000)}s)`),
    20_000,
  );
  const child = spawn(command, args, { stdio: "inherit", shell: command === "npm" && process.platform === "win32" });
  // Another step may fail meanwhile.
  process.once("exit", () => child.kill());
  const status = await new Promise((resolve) => child.on("close", resolve).on("error", () => resolve(1)));
  clearInterval(heartbeat);
  if (status === 0) return;
  console.error(`${title} failed; the cause is above.`);
  process.exit(1);
}

/** Does nothing unless the lock file has changed. */
export async function install() {
  // The SQLite addon is built for one Node version.
  const wanted = `${createHash("sha256").update(readFileSync("package-lock.json")).digest("hex")} ${process.versions.modules}`;
  if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== wanted) {
    await step("Installing the dependencies", "npm", [
      "ci",
      "--include=dev",
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--loglevel=error",
    ]);
    process.env.JOBS ??= "max";
    await step("Setting up SQLite (about three minutes, if it has to be compiled)", "npm", [
      "rebuild",
      "better-sqlite3",
      "--loglevel=error",
    ]);
    writeFileSync(STAMP, wanted);
  }
}
