import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";
import type { Browser, BrowserType } from "playwright-core";
import { codeOf, messageOf, SluiceError } from "../../engine/errors.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome.exe"];
const FLAGS = [
  // Every request is answered by the task's own chain. One that slips past it must find no network.
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-gpu",
  // Sites still get a process each. Without it a spare one is started, and thrown away, at every page.
  "--renderer-process-limit=1",
];

export function findChromium(env: NodeJS.ProcessEnv): string {
  const named = env.SLUICE_CHROMIUM;
  const folders = (env.PATH ?? "").split(path.delimiter).filter(Boolean);
  const onPath = (name: string): string[] => folders.map((folder) => path.join(folder, name));
  const found = (named ? [path.resolve(named), ...onPath(named)] : NAMES.flatMap(onPath)).find(isProgram);
  if (found) return found;
  throw new SluiceError(
    "no-browser",
    named
      ? `SLUICE_CHROMIUM is ${named}, which is no program; set it to the path of Chromium or Chrome`
      : 'render="true" needs Chromium, and there is none on PATH; install it (on Debian: apt install chromium), or set SLUICE_CHROMIUM to the path of Chromium or Chrome',
  );
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Chromium is driven over a pipe and exits when that closes, so it outlives this process in no case. */
export async function launchChromium(): Promise<Browser> {
  const executablePath = findChromium(process.env);
  const chromium = await loadDriver();
  const launch = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium.launch({
      executablePath,
      chromiumSandbox,
      args: FLAGS,
      // The command stops its runs itself, and has work to commit first.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  try {
    // The sandbox cannot start as root, nor in most containers.
    if (process.getuid?.() === 0) return await launch(false);
    return await launch(true).catch((error: unknown) => {
      if (/sandbox/i.test(messageOf(error))) return launch(false);
      throw error;
    });
  } catch (error) {
    throw new SluiceError(
      "no-browser",
      `${executablePath} did not start (${firstLineOf(error)}); set SLUICE_CHROMIUM to a Chromium or Chrome that works`,
      { cause: error },
    );
  }
}

async function loadDriver(): Promise<BrowserType> {
  try {
    return (await import("playwright-core")).chromium;
  } catch (error) {
    if (codeOf(error) !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new SluiceError("no-browser", 'render="true" needs an optional package; run "npm install playwright-core"');
  }
}

/** Playwright starts its messages with the call, and ends them with its log. */
export function firstLineOf(error: unknown): string {
  return messageOf(error).replace(/^\w+\.\w+: |\n[^]*/g, "");
}
