// A server from the build, and its console in Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { chromium } from "playwright-core";

export const SLUICE = path.join(import.meta.dirname, "../../dist/app/sluice.js");

export const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

/** Serves a folder that has no users yet, and gives `use` a page that is signed in as its admin, with the address. */
export async function withConsole(folder, args, use) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--no-proxy-server"] });
  const server = spawn(process.execPath, [SLUICE, "serve", ".", "--port", "0", ...args], {
    cwd: folder,
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    let printed = "";
    while (!/token=\S+\s/.test(printed)) printed += (await once(server.stdout, "data"))[0];
    const [, url, token] = /(http\S+)\/#\/setup\?token=(\S+)/.exec(printed);
    const page = await browser.newPage({ locale: "en" });
    await page.request.post(`${url}/api/setup`, { data: { token, name: "bench", password: "a long enough password" } });
    return await use(page, url);
  } finally {
    await browser.close();
    server.kill();
    await once(server, "close");
  }
}
