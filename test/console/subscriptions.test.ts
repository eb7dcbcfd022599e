import { expect, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";
import { answer, serve as serveSite } from "../support/site.ts";

const add = (server, ...titles) =>
  server.api("POST", "/api/index/documents", {
    documents: titles.map((title) => ({ id: title, title, kind: title.split(" ")[0] })),
  });

describeWith("the console's subscriptions and search log", CHROMIUM, () => {
  test("a keyword feed follows the typed word from now on, and the log counts what was asked", async () => {
    const server = await serve();
    await add(server, "news harbour ferry", "notice harbour wall");
    const { page, button, link, field, dialog, see, inspect } = await openConsole(server, {
      role: "reader",
      at: "#/search",
    });
    const search = async (text, outcome) => {
      await page.getByRole("combobox", { name: "Search" }).fill(text);
      await Promise.all([page.waitForResponse(/api\/search\?/), page.keyboard.press("Enter")]);
      await see(outcome);
    };
    const subscribe = async () => {
      await button("Subscribe", dialog).click();
      const address = await field("JSON Feed").inputValue();
      await page.keyboard.press("Escape");
      return async () => (await server.request("GET", address)).body.items.map(({ title }) => title);
    };

    await search("harbour", "2 results");
    await button("Subscribe").click();
    const ofHarbour = await subscribe();
    await field("Order").selectOption("date");
    await link("notice", page.getByRole("complementary")).click();
    await see("1 result");
    await page.reload();
    await link("notice harbour wall").click();
    await button("Back").click();
    await see("1 result");
    await search("wall", "1 result");
    await search("wall", "1 result");
    await server.api("GET", "/api/search?q=ferry&kind=notice");
    expect((await server.api("GET", "/api/index/log")).queries).toEqual(
      expect.arrayContaining([
        { query: "harbour", count: 1, hits: 2 },
        { query: "wall", count: 2, hits: 1 },
        { query: "ferry", count: 1, hits: 1 },
      ]),
    );

    await search("harbourr", "Did you mean");
    await button("Subscribe").click();
    await see("This follows “harbourr”, as you typed it");
    await inspect("subscribe-respelled");
    const ofTyped = await subscribe();
    expect([await ofHarbour(), await ofTyped()]).toEqual([[], []]);
    await add(server, "news harbour lights", "news Harbourr Ltd");
    expect([await ofHarbour(), await ofTyped()]).toEqual([["news harbour lights"], ["news Harbourr Ltd"]]);
  });

  test("a webhook shows its retries and its pause, and two people's edits do not overwrite each other", async () => {
    const receiver = await serveSite({ "/broken": answer(500), "/gone": answer(410), "/good": "ok" });
    const server = await serve();
    await server.api("PATCH", "/api/settings", { webhookHosts: [receiver.host] });
    await server.as("editor")("POST", "/api/subscriptions", {
      name: "runs",
      webhook: { url: `${receiver.url}/broken` },
    });
    const ann = await openConsole(server, { role: "editor", at: "#/account" });
    const { page, button, dialog, see, inspect } = ann;
    const edit = async (person, address) => {
      await person.button("Edit runs").click();
      await person.field("Webhook (optional)").fill(receiver.url + address);
    };

    await button("Details").click();
    await button("Send a test").click();
    await see("HTTP 500", dialog);
    expect(await dialog.locator("tbody tr").textContent()).toMatch(/Retrying\dHTTP 500(in \d|now)/);
    await page.keyboard.press("Escape");

    const bob = await openConsole(server, { browser: ann.browser, at: "#/account" });
    await edit(bob, "/good");
    await edit(ann, "/gone");
    await inspect("webhook-edit");
    await button("Save", dialog).click();
    await dialog.waitFor({ state: "detached" });
    await bob.button("Save", bob.dialog).click();
    await bob.expectRefusal(409);
    await bob.see(`Someone else has changed it to: runs, ${receiver.url}/gone`);

    await button("Details").click();
    await button("Retry now").click();
    await see("The receiver answered 410 Gone");
    await see("After the pause");
    await inspect("webhook-paused");
    await bob.button("Save", bob.dialog).click();
    await bob.see("Paused");
    await bob.dialog.waitFor({ state: "detached" });
    await button("Resume").click();
    await see("Delivered");
    await expect.poll(() => receiver.hits("/good"), PATIENT).toBe(1);
  });
});
