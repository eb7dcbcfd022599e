import { expect, onTestFinished, test } from "vitest";
import { POSTGRES, startPostgres } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { serve } from "../../support/server.ts";
import { linksTo, serve as serveSite } from "../../support/site.ts";
import { gate, PATIENT, rule, runsOf, start, taskWith, titlesOf } from "./support.ts";

describeWith("two nodes on one PostgreSQL", POSTGRES, () => {
  test("share a run only with the same rule, stop it together, and resume it", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const slow = gate("<h1>B</h1>");
    const site = await serveSite({ "/": linksTo("/a", "/b"), "/a": "<h1>A</h1>", "/b": slow.route });
    const text = rule("a", site.url);
    const args = ["--state", postgres.url];
    const leader = await serve({ args, files: { "rules/a.xml": text } });
    await expect.poll(() => postgres.query("select from sluice.schedules where version > ''"), PATIENT).toHaveLength(1);
    const other = await serve({ args, token: leader.token, files: { "rules/a.xml": `${text}<!-- edited -->` } });
    const activeOn = async (node) => Number(/^sluice_runs_active (\d)/m.exec(await node.api("GET", "/metrics"))[1]);

    await taskWith(other, "a", { differs: true });
    await start(other, "a");
    await taskWith(other, "a", { state: "running", lastRun: { records: { new: 1 } } });
    expect([await activeOn(leader), await activeOn(other)]).toEqual([1, 0]);
    expect(other.output.stderr).toContain("takes none of its work");

    other.write("rules/a.xml", text.replaceAll("\n", "\r\n"));
    await expect.poll(() => other.output.stderr, PATIENT).toContain("joining run 1");
    await other.api("POST", "/api/tasks/a/stop");
    for (const node of [leader, other])
      await taskWith(node, "a", { state: "idle", differs: false, lastRun: { status: "interrupted" } });

    slow.open();
    await start(leader, "a");
    await taskWith(other, "a", { state: "idle", health: "ok" });
    expect([(await runsOf(other, "a")).length, await titlesOf(other, "a")]).toEqual([1, ["A", "B"]]);
    const ends = () => (leader.output.stderr + other.output.stderr).match(/a run has ended/g);
    await expect.poll(ends, PATIENT).toHaveLength(1);

    const saved = await other.api("POST", "/api/rules", { name: "b.xml", text: rule("b", site.url) });
    expect(saved.diagnostics).toMatchObject([{ severity: "warning", code: "not-on-every-node" }]);
    leader.write("rules/b.xml", saved.text);
    await taskWith(other, "b", { diagnostics: [] });
  });
});
