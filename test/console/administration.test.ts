import { expect, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT, PHONE } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { PASSWORD, serve } from "../support/server.ts";

const RULE = `<task id="daily" autotime="07:30"><filter id="f" in="text:word"><key id="word"/></filter></task>`;

describeWith("the console's entrance and administration", CHROMIUM, () => {
  test("set-up, a second user, and signing in as that user by a bookmark", async () => {
    const server = await serve({ setUp: false });
    const { page, button, link, field, dialog, see, inspect, expectRefusal } = await openConsole(server, {
      role: "none",
    });
    await see("Open the set-up link");
    await page.goto(`${server.url}/#/setup?token=${server.setupToken}`);
    await field("User name").fill("ada");
    await field("New password").fill(PASSWORD);
    await field("The same again").fill("something else");
    await page.keyboard.press("Enter");
    await see("The two passwords differ");
    await inspect("setup");
    await field("The same again").fill(PASSWORD);
    await page.keyboard.press("Enter");
    await see("There are no tasks yet");
    await inspect("no-tasks");

    await link("Admin").click();
    await button("New user").click();
    await field("User name", dialog).fill("林");
    await field("New password").fill(PASSWORD);
    await field("The same again").fill(PASSWORD);
    await button("Save").click();
    await field("Role of 林").waitFor();
    await button("New token").click();
    await field("Label").fill("nightly export");
    await button("Create").click();
    const authorization = `Bearer ${await field("Token", dialog).inputValue()}`;
    expect((await server.request("GET", "/api/tasks", undefined, { authorization })).status).toBe(200);
    await page.keyboard.press("Escape");
    await inspect("users");
    await button("Revoke nightly export").click();
    await button("Revoke", dialog).click();
    await see("There are no tokens");
    expect((await server.request("GET", "/api/tasks", undefined, { authorization })).status).toBe(401);

    await button("Sign out").click();
    await page.goto(`${server.url}/#/account`);
    await field("User name").fill("林");
    await field("Password").fill("not the password");
    await page.keyboard.press("Enter");
    await expectRefusal(401);
    await page.getByRole("alert").waitFor();
    await inspect("sign-in");
    await field("Password").fill(PASSWORD);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "林" }).waitFor();
    await inspect("account");
    expect(await page.getByRole("navigation", { name: "Main" }).getByRole("link").allTextContents()).toEqual([
      "Tasks",
      "Review",
      "Search",
    ]);
  });

  test("libraries, words, the index, schedules and settings are changed on the server", async () => {
    const server = await serve({ files: { "rules/daily.xml": RULE } });
    const { page, button, link, field, dialog, see, inspect } = await openConsole(server, { at: "#/admin/keywords" });
    const card = (name) => page.locator(".card", { has: page.getByRole("heading", { name, exact: true }) });

    await field("A new library's name").fill("水利");
    await button("Create").click();
    await field("New entries, one a line").fill("水库\n灌溉\n水库");
    await button("Add").click();
    await see("2 added, 1 there already");
    await button("Import").click();
    await field("A text, CSV or Excel file").setInputFiles({
      name: "词.txt",
      mimeType: "text/plain",
      buffer: Buffer.from("\ufeff大坝\r\n", "utf16le"),
    });
    await button("Import", dialog).click();
    await page.getByRole("cell", { name: "大坝", exact: true }).waitFor();
    await inspect("keywords");

    await link("Dictionaries").click();
    await field("New entries, one a line", card("Blocked words")).fill("赌博");
    await button("Add", card("Blocked words")).click();
    await button("Remove 赌博").waitFor();
    expect(await server.api("GET", "/api/index/words/blocked")).toEqual({ items: ["赌博"] });
    await inspect("words");
    const entries = Array.from({ length: 200 }, (_, number) => `term${number}`);
    await field("New entries, one a line", card("Dictionary")).fill([...entries, "weir"].join("\n"));
    await button("Add", card("Dictionary")).click();
    await field("Find in Dictionary").fill("weir");
    await button("Remove weir").click();
    await see("There are none", card("Dictionary"));
    await field("Find in Dictionary").clear();
    await button("Remove term7").waitFor();

    await link("Index").click();
    await button("New resource").click();
    await field("Title").fill("A history of the river");
    await field("Source").fill("Library");
    await button("Add", dialog).click();
    const weights = async () => (await server.api("GET", "/api/index/weights")).source;
    await field("Weight of Library").fill("2.5");
    await page.keyboard.press("Enter");
    await expect.poll(weights, PATIENT).toEqual({ library: 2.5 });
    await field("Weight of Library").clear();
    await page.keyboard.press("Enter");
    await field("Find documents to weigh or remove").fill("river");
    await page.keyboard.press("Enter");
    await link("A history of the river").waitFor();
    await inspect("index");
    expect(await weights(), "an emptied field is no weight of 0").toEqual({ library: 2.5 });

    await link("Schedules").click();
    await button("Pause").click();
    await see("Paused");
    expect((await server.api("GET", "/api/tasks/daily")).pausedBy).toBe("admin");
    await inspect("schedules");

    await link("Settings").click();
    await page.getByLabel("Anyone may search").check();
    await field("Their times").fill("5, 50%");
    await button("Save").click();
    await expect
      .poll(() => server.api("GET", "/api/settings"), PATIENT)
      .toMatchObject({ publicSearch: true, thumbnailTimes: ["5", "50%"] });
    await inspect("settings");

    for (const [section, text] of [
      ["Caches", "Trial pages"],
      ["Cluster", "works alone"],
      ["Logs", "setting.change"],
    ]) {
      await link(section).click();
      await see(text);
      await inspect(section.toLowerCase());
    }

    await page.setViewportSize(PHONE);
    await expect.poll(async () => (await link("Logs").boundingBox()).x, PATIENT).toBeLessThan(PHONE.width - 40);
  });
});
