import { expect, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";

describeWith("administration by several people", CHROMIUM, () => {
  test("a new role holds without a reload, and nobody's setting is overwritten unseen", async () => {
    const server = await serve();
    const bob = await openConsole(server, { role: "reader", at: "#/search" });
    const ann = await openConsole(server, { browser: bob.browser, at: "#/admin/users" });
    await ann.field("Role of reader").selectOption("admin");
    await bob.link("Admin").click();
    await bob.link("Settings").click();
    await ann.link("Settings").click();

    const hosts = ({ page }) => page.getByRole("textbox", { name: "Private hosts that webhooks may call" });
    await hosts(bob).fill("bob.internal");
    await hosts(ann).fill("ann.internal");
    await ann.field("Thumbnails").fill("7");
    await ann.button("Save").click();
    await expect.poll(() => server.api("GET", "/api/settings"), PATIENT).toMatchObject({ thumbnailCount: 7 });
    await bob.button("Save").click();
    await bob.expectRefusal(409);
    await bob.see("ann.internal");
    expect(await hosts(bob).inputValue()).toBe("bob.internal");
    await expect.poll(() => bob.field("Thumbnails").inputValue(), PATIENT).toBe("7");
    await hosts(bob).fill("ann.internal\nbob.internal");
    await bob.button("Save").click();
    await expect
      .poll(() => server.api("GET", "/api/settings"), PATIENT)
      .toMatchObject({ webhookHosts: ["ann.internal", "bob.internal"], thumbnailCount: 7 });

    // What Bob's form still shows of his last save, or of its first reading, does not undo Ann's later changes.
    await ann.page.reload();
    await hosts(ann).fill("later.internal");
    await ann.page.getByRole("combobox", { name: "Quality" }).selectOption("high");
    await ann.button("Save").click();
    await ann.see("Saved");
    for (const thumbnailCount of [8, 9]) {
      await bob.field("Thumbnails").fill(String(thumbnailCount));
      await Promise.all([
        bob.page.waitForResponse((each) => each.url().endsWith("/settings") && each.request().method() === "GET"),
        bob.button("Save").click(),
      ]);
      expect(await server.api("GET", "/api/settings")).toMatchObject({
        webhookHosts: ["later.internal"],
        mediaQuality: "high",
        thumbnailCount,
      });
    }

    // The settings are read again after a save, and must not be asked for once the role has gone.
    await bob.link("Search").click();
    await bob.page.getByRole("search").waitFor();
    await server.api("PATCH", "/api/users/reader", { role: "reader" });
    await bob.link("Tasks").click();
    await bob.link("Admin").waitFor({ state: "detached" });
  });

  test("a new resource outlasts a reload, replaces another only when asked to, and waits for a whole word", async () => {
    const server = await serve();
    const url = "https://library.example/river";
    await server.api("POST", "/api/index/documents", { documents: [{ id: url, title: "The river" }] });
    await server.api("POST", "/api/libraries/keywords/water", { entries: ["weir", "dam", "lock"] });
    const { page, button, link, field, see, expectRefusal, compose } = await openConsole(server, {
      at: "#/admin/index",
    });
    const title = async () => (await server.api("GET", `/api/search/document?id=${url}`)).fields.title;
    const [form, question] = ["New resource", "Replace that resource?"].map((name) =>
      page.getByRole("dialog", { name }),
    );

    await button("New resource").click();
    await field("Address").fill(url);
    await field("Source").fill("Library");
    await field("Title").focus();
    // Safari ends a composition first, and then sends the Enter that has ended it.
    await compose("heliu", "河流", () => page.keyboard.press("Escape"));
    const session = await page.context().newCDPSession(page);
    await session.send("Input.dispatchKeyEvent", {
      type: "keyDown",
      key: "Enter",
      text: "\r",
      windowsVirtualKeyCode: 229,
    });
    expect(await button("Add", form).getAttribute("aria-busy")).toBe("false");
    await page.reload();
    await button("New resource").click();
    expect(await field("Title").inputValue()).toBe("河流");

    await button("Add", form).click();
    await expectRefusal(409);
    await button("Cancel", question).click();
    await see("“The river” already has this address", form);
    expect(await title()).toBe("The river");
    await button("Add", form).click();
    await expectRefusal(409);
    await button("Replace", question).click();
    await expect.poll(title, PATIENT).toBe("河流");

    // The second half of a double click lands on the entry that has moved up.
    await link("Keywords").click();
    await button("Remove weir").hover();
    await page.mouse.down();
    await page.mouse.up();
    await button("Remove weir").waitFor({ state: "detached" });
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.reload();
    await button("Remove lock").waitFor();
    expect(await server.api("GET", "/api/libraries/keywords/water/export")).toBe("dam\nlock\n");
  });
});
