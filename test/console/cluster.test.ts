import { expect, onTestFinished, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";

const NEEDS = { found: CHROMIUM.found && POSTGRES.found, install: `${CHROMIUM.install} and ${POSTGRES.install}` };

describeWith("the cluster screen", NEEDS, () => {
  test("moves the lead by priority and by draining, and removes a node", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const env = { SLUICE_CLUSTER_SECRET: "a secret that the nodes share" };
    const args = ["--state", postgres.url, "--listen", "127.0.0.1:0"];
    const idOf = async (node) => (await node.api("GET", "/api/cluster")).self;
    // The rule reaches the second node, but cannot be loaded there.
    const files = {
      "rules/extra.xml":
        '<task id="extra"><filter id="a" in="text:${env.ON_FIRST}"><key id="b" css="p"/></filter></task>',
    };
    const first = await serve({ env: { ...env, ON_FIRST: "a" }, files, args: [...args, "--priority", "2"] });
    const second = await serve({ env, args: [...args, "--join", await idOf(first)], token: first.token });
    const [a, b] = [await idOf(first), await idOf(second)];

    const { page, see, field, button, dialog, inspect } = await openConsole(first, { at: "#/admin/cluster" });
    const row = (id) => page.getByRole("row").filter({ hasText: id });
    await see("Leader", row(a));
    await see("Other rules: extra", row(b));

    await page.goto(`${first.url}/#/tasks/extra`);
    await see(`extra.xml: this version is not on the node ${b}`);
    await page.goBack();

    await field(`Priority of ${b}`).fill("5");
    await field(`Priority of ${b}`).press("Enter");
    await see("Leader", row(b));

    await button(`Drain ${b}`).click();
    await see("Leader", row(a));
    await see("Draining", row(b));
    await inspect("cluster");

    await button(`Remove ${b}`).click();
    await button("Remove", dialog).click();
    expect(await second.exited).toEqual({ status: 0, signal: null });
    await expect.poll(() => row(b).count(), PATIENT).toBe(0);
  });
});
