import path from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT, PHONE } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { PASSWORD, serve } from "../support/server.ts";
import { newsSite, runTask, STORIES } from "./news-site.ts";

describeWith("the console's review", CHROMIUM, () => {
  test("records are edited, linked and decided on by keyboard, and reach the database", async () => {
    const site = await newsSite({ hostile: true });
    const rule = `<task id="news">
      <filter id="list" in="${site.url}/"><rows css=".news li"/><key id="title" css="a"/><key id="url" css="a@href"/></filter>
      <filter id="story" in="list.url"><key id="content" css=".content" type="html"/></filter>
      <http concurrency="1"/>
      <database url="sqlite:news.db" table="news" hashcode="list.url" review="true"/>
    </task>`;
    const server = await serve({ files: { "rules/news.xml": rule } });
    await runTask(server, "news");
    const { page, button, link, field, dialog, see, inspect, expectRefusal } = await openConsole(server, {
      role: "editor",
      at: "#/review",
    });
    const { items } = await server.api("GET", "/api/review");
    const isOpen = (index) => expect.poll(() => field("title").inputValue(), PATIENT).toBe(items[index].title);
    const decide = async (key) => {
      await button("Approve").click({ trial: true });
      await page.keyboard.press(key);
    };
    const published = () => {
      const db = new Database(path.join(server.dir, "rules/news.db"));
      try {
        return db.prepare("select title, content from news order by title").all();
      } finally {
        db.close();
      }
    };

    await isOpen(0);
    const source = page.frameLocator("iframe");
    await source.getByText("more").click();
    await page.keyboard.press("e");
    await page.keyboard.press("Control+a");
    await page.keyboard.type("An edited titl");
    await button("广告").click();
    await inspect("review");
    expect(await page.evaluate("window.hacked")).toBeUndefined();

    // Someone else gets there first. Neither edit is lost.
    await server.api("PATCH", `/api/review/${items[0].id}`, {
      version: items[0].version,
      set: { url: `${site.url}/moved` },
    });
    await page.keyboard.press("s");
    await expectRefusal(409);
    await expect.poll(() => field("url").inputValue(), PATIENT).toBe(`${site.url}/moved`);
    await page.locator(".unsaved").waitFor({ state: "detached" });
    expect(await field("title").inputValue()).toBe("An edited titl");
    await field("title").fill("An edited title");
    await page.keyboard.press("Escape");

    // The session ends. What is typed outlasts that too.
    await page.context().clearCookies();
    await page.keyboard.press("s");
    await expectRefusal(401);
    await field("Password", dialog).fill(PASSWORD);
    await page.keyboard.press("Enter");
    await dialog.waitFor({ state: "detached" });
    expect(await field("title").inputValue()).toBe("An edited title");

    await page.keyboard.press("l");
    await button(`Link ${items[1].title}`, dialog).click();
    await dialog.locator("[aria-pressed=true]").waitFor();
    await inspect("review-link");
    await page.keyboard.press("Escape");
    await page.keyboard.press("a");
    await see(/link/, page.locator(".toast.bad"));

    await page.keyboard.press("x");
    await page.keyboard.press("j");
    await isOpen(1);
    await page.keyboard.press("x");
    await button("Approve 2").waitFor();
    await decide("a");
    await isOpen(2);
    await decide("r");
    await isOpen(3);
    await expect
      .poll(() => published().map(({ title }) => title), PATIENT)
      .toEqual(["An edited title", items[1].title].sort());
    expect(published()[0].content).toContain(STORIES.find(([title]) => title === items[0].title)[1]);
    expect(published()[0].content).not.toContain("广告");

    // A phone shows either the queue or one record.
    await link(items[4].title).click();
    await isOpen(4);
    await inspect("review-open");
    await page.setViewportSize(PHONE);
    await link("The queue").click();
    await page.getByLabel("All on this page").check();
    await button("Reject 3").click();
    await see("No record is here");
    await field("Status").selectOption("rejected");
    await link(items[2].title).waitFor();
    expect(site.hits("/beacon")).toBe(0);
  });
});
