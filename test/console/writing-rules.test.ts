import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";
import { answer, serve as serveSite } from "../support/site.ts";
import { each, NAMES } from "../authoring/init/support.ts";
import { runTask } from "./news-site.ts";

const LIST = `<ul>${each((name, n) => `<li><a href="/story/${n}">${name}</a> <time>2026-03-0${n}</time></li>`)}</ul>`;
const listRule = (url, more = "") =>
  `<task id="news">\n  <filter id="list" in="${url}/">\n    <rows css="li"/>\n    <key id="title" css="a"/>${more}\n  </filter>\n</task>`;

/** The workbench on one rule file. */
async function openBench(rule, at = "#/workbench/edit?file=news.xml") {
  const server = await serve({ files: { "rules/news.xml": rule } });
  const desk = await openConsole(server, { at });
  const { page } = desk;
  return {
    ...desk,
    server,
    frame: page.frameLocator("iframe"),
    rows: page.getByRole("region", { name: "Rows" }),
    remarks: page.getByRole("region", { name: "Remarks" }),
    editor: desk.field("The rule"),
    saved: () => readFileSync(path.join(server.dir, "rules/news.xml"), "utf8"),
  };
}

describeWith("writing rules in the console", CHROMIUM, () => {
  test("generated tasks have tables of their own, and no keys for a page's controls", async () => {
    const row = (name, n) => `<li><i>${n}</i> <a href="/story/${n}">${name}</a> <span>by Ann ${"ABC"[n % 3]}</span>
      <a href="/keep/${n}">Add ${name} to favourites</a></li>`;
    const story = ({ url }) =>
      `<h1>A story</h1><p>Berth: B${url.at(-1)}</p><p>Share: <a href="/s">Mail</a></p><p>字号：大 中 小</p><p>广告：点击领取优惠券</p>`;
    const site = await serveSite({ "/": `<ul>${each(row)}</ul>`, "*": story });
    const server = await serve();
    const at = `#/workbench?url=${encodeURIComponent(`${site.url}/`)}`;
    const { page, button, field, see } = await openConsole(server, { at });
    const generate = async () => {
      await page.goto(`${server.url}/${at}`);
      await button("Write the rule").click();
      return field("The rule").innerText();
    };
    const first = await generate();
    expect([...first.matchAll(/<key id="(.*?)"/g)].map(([, id]) => id)).toEqual(["title", "url", "author", "berth"]);
    await button("Save and run").click();
    await see("OK", page.locator("header"));
    await server.api("DELETE", "/api/rules/file?name=records.xml");
    const tables = [first, await generate(), await generate()].map(
      (rule) => /url="sqlite:.*?" table=".*?"/.exec(rule)[0],
    );
    expect(new Set(tables).size).toBe(3);
  });

  test.each([
    ["Start empty", ["two"]],
    ["Go on from its records", ["one", "two"]],
  ])("a task that takes a deleted one's id: %s", async (choice, words) => {
    const rule = (word) => `<task id="news"><filter id="f" in="text:${word}"><key id="word"/></filter></task>`;
    const { server, page, button, field, dialog, editor, see } = await openBench(rule("one"));
    const site = await serveSite({ "/": LIST });
    await runTask(server, "news");
    await button("Delete the file").click();
    await button("Delete", dialog).click();
    await field("The list page's address").fill(site.url);
    await button("Write it myself").click();
    await editor.fill(rule("two"));
    await button("Save and run").click();
    await button(choice, dialog).click();
    await see("OK", page.locator("header"));
    const stored = async () =>
      (await server.api("GET", "/api/tasks/news/records")).items.map(({ values }) => values.word).sort();
    await expect.poll(stored, PATIENT).toEqual(words);
    const again = await server.as("admin")("POST", "/api/rules/forget", {
      name: "task.xml",
      text: rule("two"),
      task: "news",
    });
    expect(again.status).toBe(409);
  });

  test("a site that has begun to fail is not shown as it was", async () => {
    let isDown = false;
    const site = await serveSite({ "/": (...args) => (isDown ? answer(403)(...args) : LIST) });
    const { page, button, see, remarks } = await openBench(listRule(site.url));
    for (const lookAgain of [() => button("Fetch again").click(), () => page.reload()]) {
      await see("Every key finds something");
      isDown = true;
      await lookAgain();
      await see("403", remarks);
      await see("There are no rows");
      isDown = false;
      await button("Fetch again").click();
    }
  });

  test("a click that adds a key changes no other column", async () => {
    const site = await serveSite({ "/": LIST, "*": "<h1>The whole headline</h1><b>Ann</b>" });
    const detail = `<key id="url" css="a@href"/></filter><filter id="story" in="list.url"><key id="by" css="b"/>`;
    const { server, page, button, frame, rows, dialog, see, editor, expectRefusal } = await openBench(
      listRule(site.url, detail),
    );
    await button(/^story/).click();
    await frame.getByText("The whole headline").click();
    await page.keyboard.type("title\n");
    await see("whose column would be renamed");
    await expectRefusal(409);
    await page.getByLabel("The key's name").fill("by");
    await button("Add key").click();
    await button("Cancel", dialog).click();
    await page.getByLabel("The key's name").fill("");
    await button("Add key").click();
    await see("The whole headline", rows);
    expect(await editor.innerText()).toContain(`<key id="by" css="b"/>`);
    await button(/^Save$/).click();
    await expect
      .poll(async () => (await server.api("GET", "/api/tasks/news")).columns.map(({ name }) => name), PATIENT)
      .toEqual(["title", "url", "by", "title2"]);
  });

  test("Save and run runs the task that is being edited", async () => {
    const task = (id) => `<task id="${id}">\n<filter id="of_${id}" in="text:word"><key id="word"/></filter></task>\n`;
    const { server, page, button, link } = await openBench(
      `<tasks>\n${["north", "south", "west"].map(task).join("")}</tasks>`,
      "#/tasks/south",
    );
    await link("Edit the rule").click();
    await button("Save and run south").click();
    await link("Edit the rule").click();
    await button("Save and run south").waitFor();
    await page.locator(".cm-line", { hasText: "of_west" }).click();
    await button("Save and run west").click();
    const thoseRun = async () =>
      (await server.api("GET", "/api/tasks")).items.filter(({ lastRun }) => lastRun).map(({ id }) => id);
    await expect.poll(thoseRun, PATIENT).toEqual(["south", "west"]);
  });

  test("a list of two pages whose pager broke is flagged", async () => {
    let name = "next";
    const site = await serveSite({
      "/": () => `${LIST}<a class="${name}" href="/2">2</a>`,
      "/2": `<li><a>The last one</a>`,
    });
    const { server, link, see, remarks } = await openBench(
      listRule(site.url, `<page css="a.next@href"/>`),
      "#/tasks/news",
    );
    await runTask(server, "news");
    name = "onward";
    await runTask(server, "news");
    await see("got no further than its first page");
    await link("Edit the rule").click();
    await see("no next page", remarks.locator(".warn"));
  });

  test("a schedule is set in a form that shows the next times", async () => {
    const rule = `<task id="news" atuotime="7"><filter id="f" in="text:word"><key id="word"/></filter></task>`;
    const { page, button, link, field, dialog, see, inspect, saved, editor, expectRefusal } = await openBench(
      rule,
      "#/tasks/news",
    );
    await button("Schedule").click();
    expect(await field("At").inputValue()).toBe("07:00");
    await field("It runs").selectOption("weekly");
    await field("Thu").check();
    await field("At").fill("18:30");
    await field("Time zone").fill("Asia/Shanghai");
    const times = page.getByRole("region", { name: "The next times, in Asia/Shanghai" }).getByRole("listitem");
    await expect
      .poll(() => times.allTextContents(), PATIENT)
      .toEqual(Array(5).fill(expect.stringMatching(/^(Mon|Thurs)day.* 18:30$/)));
    await inspect("schedule");
    await button("Save", dialog).click();
    await expect.poll(saved, PATIENT).toContain(`<task id="news" autotime="30 18 * * 1,4" timezone="Asia/Shanghai">`);

    await link("Edit the rule").click();
    await see("Every key finds something");
    await button("Schedule").click();
    await field("It runs").selectOption("cron");
    await field("Expression").fill("0 0 30 2 *");
    await see("one that never comes");
    await expectRefusal(400);
    await field("It runs").selectOption("every");
    await button("Put in the rule").click();
    await see(`"every 1h"`, editor);
  });

  test("a list that a script builds is noticed, and the request behind it is proposed", async () => {
    const notices = NAMES.map((title, id) => ({ id, title }));
    const site = await serveSite({
      "/": `<ul id="list"></ul><script>fetch("/api").then((answer) => answer.json()).then(({ data }) =>
        list.innerHTML = data.map(({ id, title }) => "<li><a href='/notice/" + id + "'>" + title + "</a></li>").join(""))</script>`,
      "/api": answer(200, { "content-type": "application/json" }, JSON.stringify({ data: notices })),
    });
    const { server, page, button, see, rows, remarks, editor } = await openBench(listRule(site.url));
    await see("script", remarks);
    await page.goto(`${server.url}/#/workbench?url=${encodeURIComponent(`${site.url}/`)}`);
    await button("Write the rule").click();
    await see("asks for the JSON behind it");
    await see(NAMES[5], rows);
    expect(await editor.innerText()).toContain(`in="${site.url}/api"`);
  });

  test("a fragment's keys are tried with the rule, and its mistake is marked on the <include>", async () => {
    const site = await serveSite({ "/": LIST });
    const { server, page, button, see, frame, rows, remarks } = await openBench(listRule(site.url));
    server.write("rules/keys.xml", `<fragment><key id="loud" expr="$uppercase(list.title)"/></fragment>`);
    await frame.getByText(NAMES[0]).waitFor();
    await page.locator(".cm-line", { hasText: 'id="title"' }).click();
    await page.keyboard.press("End");
    await page.keyboard.type("<incl");
    await page.getByRole("option", { name: "include" }).click();
    await page.keyboard.type(' file="keys.xml"/>');
    await see(NAMES[0].toUpperCase(), rows);
    server.write("rules/keys.xml", `<fragment>\n<key id="loud" exp="1"/></fragment>`);
    await button("Fetch again").click();
    await see("keys.xml:2", remarks);
    await button("Line 4", remarks).waitFor();
  });

  test("browser steps are added by clicking", async () => {
    const site = await serveSite({
      "/": `<input name="q" placeholder="Search words" onkeydown="event.key === 'Enter' && go(0)"><ul id="list"></ul><script>
        function go(p) { list.innerHTML = "<li><a>" + document.querySelector("input").value + " " + ${JSON.stringify(NAMES)}[p] + "</a></li>" +
          (p < 1 ? '<button onclick="go(1)"><b>Onward</b></button>' : "") }</script>`,
    });
    const { button, field, frame, rows, see, inspect, editor } = await openBench(listRule(site.url));
    await frame.getByText("Search words").click();
    await field("What to type").fill("tides");
    await inspect("step");
    await button("Add step").click();
    await see(`tides ${NAMES[0]}`, rows);
    await frame.getByText("Onward").click();
    await field("The step").selectOption("next");
    await button("Add step").click();
    await see(`tides ${NAMES[1]}`, rows);
    expect((await editor.innerText()).replace(/\s+/g, " ")).toContain(
      `<request render="true"> <fill css="input[name='q']" value="tides"/> <press key="Enter"/> </request> <page click="button:contains('Onward')"/>`,
    );
  });
});
