// The console in a real Chromium. With SCREENSHOTS=FOLDER, each screen that is inspected is also saved there.
import path from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { findProgram } from "./needs.ts";
import { PASSWORD } from "./server.ts";

const executablePath = findProgram("chromium");
export const CHROMIUM = { found: Boolean(executablePath), install: "Chromium (apt-get install chromium)" };
export const PATIENT = { timeout: 60_000 };

const DESKTOP = { width: 1440, height: 900 };
export const PHONE = { width: 390, height: 800 };

/**
 * Opens the console, signed in with a role unless that is "none". The test fails on any error that it did not expect.
 * A second person passes the first one's `browser`, and gets a context of their own in it. Behind a proxy, `origin` is
 * the address that people use; its host name is taken to be loopback.
 */
export async function openConsole(server, { role = "admin", at = "#/", origin = server.url, ...shared } = {}) {
  const args = [
    "--disable-gpu",
    "--no-proxy-server",
    `--host-resolver-rules=MAP ${new URL(origin).hostname} 127.0.0.1`,
  ];
  const browser = shared.browser ?? (await chromium.launch({ executablePath, args }));
  const context = await browser.newContext({
    viewport: DESKTOP,
    locale: "en-GB",
    colorScheme: "light",
    ignoreHTTPSErrors: origin !== server.url,
  });
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENT.timeout);
  const errors = [];
  const requested = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.stack));
  context.on("requestfinished", (request) => requested.push(request.url()));
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail" && process.env.SCREENSHOTS)
      await save(`failed ${task.name.slice(0, 12)} ${role}`);
    await (shared.browser ? context : browser).close();
    expect(errors).toEqual([]);
    expect(requested.filter((url) => !url.startsWith(origin))).toEqual([]);
  });

  const save = (name) => page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });

  async function switchLanguage() {
    const button = page.locator("button:has(> [lang])");
    const language = await button.locator("[lang]").getAttribute("lang");
    await button.dispatchEvent("click");
    await page.locator(`html[lang="${language}"]`).waitFor();
  }

  async function seriousFindings() {
    if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(axe.source);
    // The frames hold scraped pages, whose faults are not the console's.
    const { violations } = await page.evaluate("axe.run({ iframes: false, resultTypes: ['violations'] })");
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  }

  async function show(name, viewport, colorScheme) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    if (process.env.SCREENSHOTS) await save(name);
  }

  if (role !== "none") {
    await server.tokenOf(role);
    await context.request.post(`${server.url}/api/session`, { data: { name: role, password: PASSWORD } });
  }
  await page.goto(`${origin}/${at}`);

  return {
    browser,
    page,
    button: (name, within = page) => within.getByRole("button", { name }).first(),
    link: (name, within = page) => within.getByRole("link", { name }).first(),
    field: (label, within = page) => within.getByLabel(label, { exact: true }).first(),
    dialog: page.getByRole("dialog"),
    see: (text, within = page) => within.getByText(text).filter({ visible: true }).first().waitFor(),
    /** The browser logs each refused request as an error. This takes one that the test has provoked. */
    async expectRefusal(status) {
      await expect.poll(() => errors.join(), PATIENT).toContain(`status of ${status}`);
      errors.splice(
        errors.findIndex((error) => error.includes(`status of ${status}`)),
        1,
      );
    },
    /** Types a word as a pinyin keyboard does: its letters, an Enter or a pause among them, and then the word. */
    async compose(letters, word, meanwhile) {
      const session = await context.newCDPSession(page);
      await session.send("Input.imeSetComposition", { text: letters, selectionStart: 0, selectionEnd: 0 });
      await meanwhile();
      await session.send("Input.insertText", { text: word });
    },
    switchLanguage,
    takeErrors: () => errors.splice(0),
    /** Checks the screen in English on a light desktop, and in Chinese on a dark phone. */
    async inspect(name) {
      await page.locator(".loading").first().waitFor({ state: "detached" });
      await show(`${name}-en`, DESKTOP, "light");
      expect.soft(await seriousFindings(), name).toEqual([]);
      await switchLanguage();
      if (process.env.SCREENSHOTS) await show(`${name}-zh`, DESKTOP, "dark");
      await show(`${name}-zh-phone`, PHONE, "dark");
      expect.soft(await seriousFindings(), `${name}, on a phone`).toEqual([]);
      expect.soft(await page.evaluate("document.documentElement.scrollWidth"), `${name} is too wide`).toBe(PHONE.width);
      await switchLanguage();
      if (process.env.SCREENSHOTS) await show(`${name}-en-phone`, PHONE, "light");
      await page.setViewportSize(DESKTOP);
      await page.emulateMedia({ colorScheme: "light" });
    },
  };
}
