import { expect, test } from "vitest";
import { CHROMIUM, PATIENT } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { reviewDesk } from "./review-desk.ts";

describeWith("nobody's work is lost in review", CHROMIUM, () => {
  test("two people's edits of one record are merged, and a clash is theirs to settle", async () => {
    const { ann, secondPerson, stored, items, count } = await reviewDesk();
    const bob = await secondPerson();

    await ann.field("title").fill("Ann's title");
    await bob.field("author").fill("Bob");
    await ann.save();
    // Leaving a record saves it.
    await bob.link(items[1].title).click();
    await bob.expectRefusal(409);
    await expect.poll(() => stored(0), PATIENT).toMatchObject({ title: "Ann's title", author: "Bob" });

    await ann.field("author").fill("Ann");
    await ann.button("Save").click();
    await ann.expectRefusal(409);
    await ann.see("Bob", ann.page.locator(".theirs"));
    await ann.inspect("review-conflict");
    await ann.page.reload();
    await ann.holds("author", "Ann");
    expect((await stored(0)).author).toBe("Bob");
    await ann.button("Keep mine").click();
    await ann.save();
    expect((await stored(0)).author).toBe("Ann");

    // A cut follows its block when another cut has moved it, and an approval never takes in unseen changes.
    await bob.link("Ann's title").click();
    await bob.holds("author", "Ann");
    await bob.page.getByRole("group", { name: "body" }).getByRole("button").first().click();
    await ann.button("广告").click();
    await bob.save();
    await ann.button("Approve").click();
    await ann.expectRefusal(409);
    await ann.see("Look at it again");
    expect((await stored(0)).body.split("\n")).toEqual([expect.not.stringContaining("广告")]);
    expect(await count()).toMatchObject({ pending: 6 });

    // The record is decided on under a person who is still typing.
    await bob.field("title").fill("Bob's title");
    await ann.button("Reject").click();
    await ann.holds("title", items[1].title);
    await bob.button("Save").click();
    await bob.expectRefusal(409);
    await bob.see("put it back in the queue to save them");
    await bob.button("Back to the queue").click();
    await bob.save();
    expect((await stored(0)).title).toBe("Bob's title");
  });

  test("edits outlast a failed save and a reload, and a wrong value is refused at its field", async () => {
    const { ann, stored, items } = await reviewDesk();
    const { page, field, button, link, see, holds } = ann;

    await field("author").fill("Ann");
    await field("top").fill("yes");
    await field("price").fill("12o");
    await see("Write a number");
    await button("Approve").click();
    await see("Correct price first");
    await field("price").fill("1,234.5");
    await field("url").fill("no address");
    await button("Save").click();
    await ann.expectRefusal(400);
    await expect.poll(() => field("url").getAttribute("aria-invalid"), PATIENT).toBe("true");
    await ann.inspect("review-refused");
    await field("url").fill(items[0].url);

    await page.context().setOffline(true);
    await link(items[1].title).click();
    await see(/is not saved, but your edits are kept. The server cannot be reached/);
    await page.context().setOffline(false);
    await holds("title", items[1].title);
    await page.reload();
    await see("Not saved", link(items[0].title));
    await page.getByLabel(`Select ${items[0].title}`).check();
    await button("Approve 1").click();
    await see("has edits that are not saved");
    await link(items[0].title).click();
    await holds("author", "Ann");
    await ann.save();
    expect(await stored(0)).toMatchObject({ author: "Ann", price: 1234.5, top: true });
    expect(ann.takeErrors().filter((error) => !error.includes("INTERNET_DISCONNECTED"))).toEqual([]);
  });

  test("a decision is on the records that are in view", async () => {
    const { server, ann, items, count } = await reviewDesk();
    const { page, field, button, holds } = ann;
    const isReady = () => button("Approve").click({ trial: true });

    await button("Approve").dblclick({ delay: 150 });
    await holds("title", items[1].title);
    await isReady();
    await page.keyboard.type("rr");
    await holds("title", items[2].title);
    await isReady();
    expect(await count()).toMatchObject({ pending: 4, rejected: 1 });

    await page.getByLabel(`Select ${items[4].title}`).check();
    await field("Status").selectOption("rejected");
    await holds("title", items[1].title);
    await field("Status").selectOption("pending");
    await holds("title", items[2].title);
    expect(await page.getByLabel(`Select ${items[4].title}`).isChecked()).toBe(false);

    // Another record comes to the head of the queue, and a ticked one is changed.
    await page.getByLabel(`Select ${items[5].title}`).check();
    await server.api("POST", "/api/review/reopen", { items: [{ id: items[1].id }] });
    await server.api("PATCH", `/api/review/${items[5].id}`, { version: 1, set: { author: "Bob" } });
    await field("author").fill("Ann");
    await ann.save();
    await ann.link(items[1].title).waitFor();
    expect(await field("title").inputValue()).toBe(items[2].title);
    await button("Approve 1").click();
    await ann.see(/look at it again/);
    expect(await count()).toMatchObject({ pending: 5 });

    const asked = [];
    page.on("request", (request) => asked.push(new URL(request.url()).searchParams.get("q")));
    await field("Find").focus();
    await ann.compose("xiaoxue", "小学", () => page.waitForTimeout(400));
    await holds("title", "新建小学九月迎来首批学生");
    expect(asked.filter(Boolean)).toEqual(["小学"]);
  });

  test("what is cut from the body is gone from the table, the index and the feed", async () => {
    const { server, ann, rows } = await reviewDesk();
    const { feeds } = await server.api("POST", "/api/subscriptions", { task: "news", name: "news" });
    await ann.button("广告", ann.page.getByRole("group", { name: "body" })).click();
    await ann.field("title").fill("Retitled");
    await ann.button("Approve").click();

    const feed = async () => (await server.request("GET", feeds.atom)).body;
    await expect.poll(feed, PATIENT).toContain("Retitled");
    expect(rows()).toMatchObject([
      { label: "[Retitled]", html: expect.stringMatching(/^<p>[^<]+<\/p><p>[^<]+<\/p>$/) },
    ]);
    expect(JSON.stringify(rows()) + (await feed())).not.toContain("广告");
    const found = async (q) => (await server.api("GET", `/api/search?rewrite=false&q=${q}`)).total;
    expect([await found("Retitled"), await found("优惠券")]).toEqual([1, 0]);
  });

  test("rejecting a published record asks whether it goes, and the screen says what stays", async () => {
    const { server, ann, items, rows, count } = await reviewDesk();
    const { page, button, dialog, see, holds } = ann;
    const { feeds } = await server.api("POST", "/api/subscriptions", { task: "news" });
    const everywhere = async () => [
      rows().length,
      (await server.api("GET", "/api/index")).documents,
      (await server.request("GET", feeds.json)).body.items.length,
    ];
    const two = { items: items.slice(0, 2).map(({ id }) => ({ id })) };
    await server.api("POST", "/api/review/approve", two);
    await expect.poll(count, PATIENT).toMatchObject({ published: 2 });
    await server.api("POST", "/api/review/reopen", two);

    await page.reload();
    await see("An earlier version of this record is published");
    await button("Reject").click();
    await see("These stay", dialog);
    await ann.inspect("review-unpublish");
    await button("Unpublish", dialog).click();
    await holds("title", items[1].title);
    await expect.poll(everywhere, PATIENT).toEqual([1, 1, 1]);

    await button("Reject").click();
    await button("leave it published", dialog).click();
    await holds("title", items[2].title);
    await ann.field("Status").selectOption("rejected");
    await see("Still published", ann.link(items[1].title));
    expect(await everywhere()).toEqual([1, 1, 1]);
    await ann.link(items[1].title).click();
    await button("Unpublish").click();
    await button("Unpublish", dialog).click();
    await expect.poll(everywhere, PATIENT).toEqual([0, 0, 0]);
  });
});
