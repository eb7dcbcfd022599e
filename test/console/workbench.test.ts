import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";
import { answer } from "../support/site.ts";
import { newsSite, runTask, STORIES } from "./news-site.ts";

describeWith("the console's workbench and tasks", CHROMIUM, () => {
  test("from an address to a rule, a run, a failure and its retry, and the records", async () => {
    let isDown = false;
    const story = (request, response) => (isDown ? answer(403)(request, response) : "<h1>A late story</h1>");
    const site = await newsSite({ routes: { "/story/5": story } });
    const server = await serve();
    const at = `#/workbench?url=${encodeURIComponent(`${site.url}/`)}`;
    const { page, button, link, field, see, inspect } = await openConsole(server, { at });
    expect(await field("The list page's address").inputValue()).toBe(`${site.url}/`);
    await inspect("workbench-start");
    expect(site.requests).toEqual([]);

    await button("Write the rule").click();
    await see(STORIES[2][0], page.getByRole("region", { name: "Rows" }));
    await page.reload();
    await see("Not saved");
    isDown = true;
    await button("Save and run").click();
    await see("Failing");
    await see("6 rows", page.locator("[data-filter=list]"));
    await inspect("task");
    await link("Failures").click();
    await see("403");
    await inspect("failures");
    isDown = false;
    await button("Retry the failures").click();
    await see("Nothing has failed");

    await link("Records").click();
    await see("6 records");
    await inspect("records");
    const [download] = await Promise.all([page.waitForEvent("download"), link("CSV").click()]);
    expect(readFileSync(await download.path(), "utf8")).toContain(STORIES[0][0]);
    await link("Runs").click();
    await see("admin", page.getByRole("table"));
    await inspect("runs");
    await link("Tasks").click();
    await see("By hand");
    await inspect("tasks");
  });

  test("a rule is completed, checked and extended by clicking, and repaired after a redesign", async () => {
    const site = await newsSite();
    const rule = `<task id="news">\r\n  <filter id="list" in="${site.url}/">\r\n    <key id="title" css="a"/>\r\n  </filter>\r\n</task>`;
    const server = await serve({ files: { "rules/news.xml": rule } });
    const { page, button, link, dialog, see, inspect } = await openConsole(server, {
      at: "#/workbench/edit?file=news.xml",
    });
    const [frame, rows] = [page.frameLocator("iframe"), page.getByRole("region", { name: "Rows" })];
    const saved = () => readFileSync(path.join(server.dir, "rules/news.xml"), "utf8");

    await frame.getByText(STORIES[1][0]).click();
    await button("Use as rows").click();
    await see(STORIES[4][0], rows);
    await frame.getByText("2026-03-12").click();
    await page.keyboard.type("day\n");
    await see("2026-03-15", rows);
    await expect
      .poll(() => frame.locator("[data-mark~=key]").allTextContents(), PATIENT)
      .toEqual(STORIES.map((_, index) => `2026-03-1${index}`));
    await button("title", rows).click();
    await expect
      .poll(() => frame.locator("[data-mark~=key]").allTextContents(), PATIENT)
      .toEqual(STORIES.map(([title]) => title));

    await page.locator(".cm-line", { hasText: 'id="title"' }).click();
    await page.keyboard.press("End");
    await page.keyboard.type('\n<key id="url" xp');
    await page.getByRole("option", { name: "xpath" }).click();
    await page.locator(".cm-lintRange-error").first().waitFor();
    await page.keyboard.press("Shift+Home");
    await page.keyboard.type('<key id="url" css="b@href"/>');
    await see("Line 5", page.getByRole("region", { name: "Remarks" }));
    await button("url 0%", rows).waitFor();
    await inspect("workbench");
    await page.locator(".cm-line", { hasText: "b@href" }).click();
    await page.keyboard.press("End");
    await page.keyboard.press("Shift+Home");
    await page.keyboard.type('<key id="url" css="a@href"/>');
    await see("Every key finds something");
    await page.keyboard.press("Control+s");
    await expect.poll(saved, PATIENT).toContain('<key id="url" css="a@href"/>\r\n');

    await runTask(server, "news");
    site.classes.date = "published";
    await runTask(server, "news");
    await link("Tasks").click();
    await link("news").click();
    await see("The site may have changed");
    await button("Propose a repair").click();
    await see(".published", dialog.locator("ins"));
    await inspect("repair");
    await button("Accept and run").click();
    await page.locator("header .badge", { hasText: "OK" }).waitFor();
    expect(saved()).toContain(".published");
  });

  test("an editor takes pages that look like a notice for the site's new form", async () => {
    const routes = {};
    let isRedesigned = false;
    for (const [index, [title, text]] of STORIES.entries())
      routes[`/story/${index}`] = () =>
        isRedesigned
          ? `<main class="card"><h2>${title}</h2></main>`
          : `<div class="top"><a class="logo">Daily</a></div><h2>${title}</h2><div class="content">${text}</div><div class="end"></div>`;
    const site = await newsSite({ routes });
    const rule = `<task id="news">
      <filter id="list" in="${site.url}/"><rows css=".news li"/><key id="url" css="a@href"/></filter>
      <filter id="story" in="list.url"><key id="title" css="h2"/><key id="body" css=".content"/></filter>
      <http retries="0"/>
    </task>`;
    const server = await serve({ files: { "rules/news.xml": rule } });
    await runTask(server, "news");
    isRedesigned = true;
    await runTask(server, "news");
    const { button, dialog, see } = await openConsole(server, { role: "editor", at: "#/tasks/news/failures" });
    await see("the page is suspect");
    await button("The suspect pages are normal").click();
    await button("Accept and run", dialog).click();
    await expect
      .poll(async () => (await server.api("GET", "/api/tasks/news")).lastRun, PATIENT)
      .toMatchObject({ run: 3, status: "ok" });
  });

  test("a task that is renamed is followed, by the workbench and by a tab in the background", async () => {
    const task = (id) => `<task id="${id}"><filter id="of_${id}" in="text:word"><key id="word"/></filter></task>`;
    const rule = (first, second) => `<tasks>${task(first)}${task(second)}</tasks>`;
    const server = await serve({ files: { "rules/two.xml": rule("north", "south") } });
    const { page, button, link, field, expectRefusal } = await openConsole(server, {
      at: "#/workbench/edit?file=two.xml",
    });
    await field("Task").selectOption("south");
    await button("of_south").waitFor();
    await field("The rule").fill(rule("north", "west"));
    await expectRefusal(400);
    await field("Task").selectOption("west");
    await button("of_west").waitFor();

    const setHidden = (value) =>
      page.evaluate(`Object.defineProperty(document, "hidden", { value: ${value}, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"))`);
    const listed = () => page.locator("td strong").allTextContents();
    await link("Tasks").click();
    await expect.poll(listed, PATIENT).toEqual(["north", "south"]);
    await setHidden(true);
    server.write("rules/two.xml", rule("north", "east"));
    await expect.poll(async () => (await server.as("admin")("GET", "/api/tasks/east")).status, PATIENT).toBe(200);
    await setHidden(false);
    await expect.poll(listed, PATIENT).toEqual(["east", "north"]);
  });
});
