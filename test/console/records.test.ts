import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readSheets } from "../../filters/document/workbook.ts";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";
import { serve as serveSite } from "../support/site.ts";
import { runTask } from "./news-site.ts";

const ABOUT = "It is picked by hand in spring, dried in the sun for three days, and packed in tins of a hundred grams.";

describeWith("the console's records", CHROMIUM, () => {
  test("they are filtered, sorted and exported as shown, and each has its history", async () => {
    const goods = Array.from({ length: 60 }, (_, id) => ({
      id,
      name: id % 10 ? `Coffee ${id}` : `白茶 ${id}`,
      price: id * 1.5,
      about: ABOUT,
    }));
    const site = await serveSite({ "/": () => JSON.stringify(goods) });
    const rule = `<task id="shop">
      <filter id="item" in="${site.url}/"><rows json="$[*]"/>
        <key id="id" json="$.id" type="integer"/><key id="name" json="$.name"/>
        <key id="price" json="$.price" type="number"/><key id="about" json="$.about"/>
      </filter>
      <database table="goods" hashcode="item.id" missing="delete"/>
    </task>`;
    const server = await serve({ files: { "rules/shop.xml": rule } });
    await runTask(server, "shop");
    const reader = await openConsole(server, { role: "reader", at: "#/tasks/shop/records" });
    const { page, button, link, field, dialog, see, inspect, expectRefusal } = reader;
    const shows = (...names) =>
      expect.poll(() => page.locator("tbody td:nth-child(3)").allTextContents(), PATIENT).toEqual(names);

    await see("60 records");
    await field("Find in any column").focus();
    await reader.compose("baicha", "白茶", () => page.waitForTimeout(300).then(() => see("60 records")));
    await see("6 records");
    await button("Filter").click();
    await dialog.getByRole("combobox", { name: "Column" }).selectOption("price");
    await dialog.getByRole("combobox", { name: "Condition" }).selectOption("gt");
    await field("Value").fill("lots");
    await button("Apply").click();
    await expectRefusal(400);
    await see("write a number", dialog);
    await field("Value").fill("40");
    await inspect("records-filter");
    await button("Apply").click();
    await see("3 records");
    await button(/^price$/).click();
    await shows("白茶 30", "白茶 40", "白茶 50");
    await button(/^price$/).click();
    await shows("白茶 50", "白茶 40", "白茶 30");
    await button("Columns").click();
    await field("about", dialog).uncheck();
    await button("Done").click();
    await page.reload();
    await shows("白茶 50", "白茶 40", "白茶 30");
    await inspect("records");
    const [download] = await Promise.all([page.waitForEvent("download"), link("CSV").click()]);
    expect(readFileSync(await download.path(), "utf8")).toBe(
      "\ufeffid,name,price\r\n50,白茶 50,75\r\n40,白茶 40,60\r\n30,白茶 30,45\r\n",
    );

    // The view follows a run, with its filters.
    Object.assign(goods[10], { price: 99, about: ABOUT.replace("three", "five") });
    goods.splice(40, 1, { id: 70, name: "Cocoa", price: 3, about: ABOUT });
    await runTask(server, "shop");
    await shows("白茶 10", "白茶 50", "白茶 30");

    await link("Changes").click();
    await field("Which run").selectOption("2");
    await expect.poll(() => page.locator("tbody tr").count(), PATIENT).toBe(3);
    expect((await page.locator("tbody .badge").allTextContents()).sort()).toEqual(["Changed", "Missing", "New"]);
    await inspect("changes");
    await link("白茶 10").click();
    await page.getByRole("heading", { name: "History" }).waitFor();
    await expect.poll(() => page.locator("del, ins").allTextContents(), PATIENT).toEqual(["15", "99", "three", "five"]);
    await inspect("record");
    await button("Back").click();
    await link("白茶 40").click();
    await see("no longer published");
    await see("Missing");
    await expectRefusal(404);

    // A workbook's cell holds 32,767 characters.
    goods[20].about = "tea ".repeat(10_000) + "END";
    await runTask(server, "shop");
    await page.goto(`${server.url}/#/tasks/shop/records`);
    await button("Columns").click();
    await button("Show all").click();
    await button("Done").click();
    const [workbook] = await Promise.all([page.waitForEvent("download"), link("XLSX").click()]);
    const [, rest] = readSheets(readFileSync(await workbook.path()));
    expect([rest.name, rest.rows().at(-1).at(-1)]).toEqual(["long values", expect.stringMatching(/tea END$/)]);
  });
});
