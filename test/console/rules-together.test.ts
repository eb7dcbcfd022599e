import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";

const rule = (word) => `<task id="news"><filter id="f" in="text:${word}"><key id="word"/></filter></task>`;
const BENCH = "#/workbench/edit?file=news.xml";

describeWith("a rule that several people work on", CHROMIUM, () => {
  test("neither a save, a schedule nor a deletion undoes an edit unseen", async () => {
    const server = await serve({ files: { "rules/news.xml": rule("first") } });
    const file = path.join(server.dir, "rules/news.xml");
    const holds = (text) => expect.poll(() => readFileSync(file, "utf8"), PATIENT).toContain(text);
    const ann = await openConsole(server, { at: BENCH });
    const bob = await openConsole(server, { browser: ann.browser, at: BENCH });
    const annSaves = async (word) => {
      await ann.field("The rule").fill(rule(word));
      await ann.button(/^Save$/).click();
      await holds(word);
    };

    await bob.field("The rule").fill(rule("Bob's"));
    await annSaves("second");
    await bob.button(/^Save$/).click();
    await bob.expectRefusal(409);
    await bob.page.reload();
    await bob.see("Bob's", bob.field("The rule"));
    await bob.inspect("rule-conflict");
    await bob.button("Take theirs").click();
    await bob.see("second", bob.field("The rule"));

    await annSaves("third");
    await bob.button("Delete the file").click();
    await bob.button("Delete", bob.dialog).click();
    await bob.expectRefusal(409);
    await bob.see("Someone else has changed this file");
    expect(existsSync(file)).toBe(true);

    await bob.page.goto(`${server.url}/#/tasks/news`);
    await bob.link("Edit the rule").waitFor();
    await bob.button("Schedule").click();
    await bob.field("It runs").selectOption("daily");
    await annSaves("fourth");
    await bob.button("Save", bob.dialog).click();
    await bob.expectRefusal(409);
    await bob.see("Save again");
    await bob.button("Save", bob.dialog).click();
    await holds(`autotime="07:00"><filter id="f" in="text:fourth">`);

    await ann.field("The rule").fill(rule("unsaved"));
    await ann.page.locator("header").getByText("Not saved").waitFor();
    const [question] = await Promise.all([ann.page.waitForEvent("dialog"), ann.page.close({ runBeforeUnload: true })]);
    expect(question.type()).toBe("beforeunload");
    await question.dismiss();
  });
});
