import { expect, onTestFinished, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { MARIADB, POSTGRES, startMariaDb, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { NGINX, reverseProxy } from "../support/reverse-proxy.ts";
import { PASSWORD, serve } from "../support/server.ts";
import { newsSite } from "./news-site.ts";
import { reviewedRule } from "./review-desk.ts";

for (const [name, needs, start] of [
  ["PostgreSQL, which also holds the state", POSTGRES, startPostgres],
  ["MySQL", MARIADB, startMariaDb],
])
  describeWith(`behind an HTTPS proxy, with ${name}`, [CHROMIUM, NGINX].find(({ found }) => !found) ?? needs, () => {
    test("an editor signs in, runs, subscribes, reviews, filters, exports, searches and unpublishes", async () => {
      const database = await start();
      onTestFinished(() => database.stop());
      const proxy = await reverseProxy();
      const state = needs === POSTGRES ? ["--state", database.url] : [];
      const server = await serve({
        files: { "rules/news.xml": reviewedRule(await newsSite(), database.url) },
        args: ["--public-url", proxy.origin, "--trust-proxy", "127.0.0.1", ...state],
      });
      await proxy.forwardTo(server.url);
      await server.tokenOf("editor");
      const { page, button, link, field, dialog, see } = await openConsole(server, {
        role: "none",
        origin: proxy.origin,
      });
      const rows = () => database.query("select title, html from news");
      const read = (address) => page.evaluate((url) => fetch(url).then((answer) => answer.text()), address);

      await field("User name").fill("editor");
      await field("Password").fill(PASSWORD);
      await page.keyboard.press("Enter");
      await link("news").click();
      expect(await page.context().cookies()).toMatchObject([{ secure: true }, { secure: true }]);
      await button("Run news").click();
      // Only the stream of live progress brings this.
      await see(/^OK$/);
      await button("Subscribe").click();
      await button("Subscribe", dialog).click();
      const feed = await field("Atom").inputValue();
      expect(feed).toContain(proxy.origin);
      await page.keyboard.press("Escape");

      await link("Review").click();
      await field("title").fill("渡轮 🚢 returns");
      await button("广告", page.getByRole("group", { name: "body" })).click();
      await page.getByLabel("All on this page").check();
      await button("Approve 6").click();
      await expect.poll(() => read(feed), PATIENT).toContain("渡轮 🚢 returns");
      await expect
        .poll(async () => (await server.api("GET", "/api/review/counts")).items[0].published, PATIENT)
        .toBe(6);
      expect((await rows()).filter(({ html }) => !html.includes("广告"))).toMatchObject([{ title: "渡轮 🚢 returns" }]);

      await page.goto(`${proxy.origin}/#/tasks/news/records`);
      await see("6 records");
      await field("Find in any column").fill("渡轮");
      await see("1 record");
      const exported = await read(await link("JSONL").getAttribute("href"));
      expect(JSON.parse(exported)).toMatchObject({ title: "渡轮 🚢 returns" });
      await page.goto(`${proxy.origin}/#/search?q=title:渡轮`);
      await link("渡轮").waitFor();

      await page.goto(`${proxy.origin}/#/review?status=published&q=渡轮`);
      await field("title").waitFor();
      await button("Unpublish").click();
      await button("Unpublish", dialog).click();
      await expect.poll(async () => (await rows()).length, PATIENT).toBe(5);
      await expect.poll(() => read(feed), PATIENT).not.toContain("渡轮");
      await page.goto(`${proxy.origin}/#/search?q=title:渡轮&rewrite=false`);
      await see("Nothing was found");
      await page.goto(`${proxy.origin}/#/tasks/news/records?q=渡轮`);
      await see("No record matches");
    });
  });
