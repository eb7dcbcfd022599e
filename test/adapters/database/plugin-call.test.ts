import { existsSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { POSTGRES, startPostgres } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { workspace } from "../../support/workspace.ts";

/** A task whose class does something to each of the letters, and otherwise lets it be stored. */
function taskThat(misbehaviour, letters, settings) {
  const space = workspace();
  space.write(
    "store.js",
    `import { writeFileSync } from "node:fs";
     import { DatabaseTask } from "sluicebox";
     export default class extends DatabaseTask {
       async run(record, db) {
         if (process.env.CURED || !"${letters}".includes(record.values.k)) return;
         writeFileSync(this.directory + "/called", "");
         ${misbehaviour}
       }
     }`,
  );
  const rule = `<task id="t"><filter id="f" in="text:abcde"><rows regex="\\w"/><key id="k"/></filter>
    <database table="letters" class="./store.js" ${settings}/></task>`;
  space.write("RDF.xml", rule);
  const stored = () =>
    space
      .sqlite(".sluice/data.db", "select k from letters order by k")
      .map(({ k }) => k)
      .join("");
  return { ...space, stored };
}

const HANG = "await new Promise(() => setInterval(() => {}, 1000));";

test("a class that spins has its record refused, and the others are stored", async () => {
  const { sluice, stored } = taskThat("for (;;);", "b", 'timeout="1500ms"');
  expect((await sluice(["run", "RDF.xml"], { status: 1 })).stderr).toContain("ran past its timeout");
  expect(stored()).toBe("acde");
});

test("a class that always hangs ends the run after three records", async () => {
  const { sluice } = taskThat(HANG, "abcde", 'timeout="100ms"');
  expect((await sluice(["run", "RDF.xml"], { status: 1 })).stderr).toContain("3 records in a row");
});

test("SIGTERM stops a run whose class hangs, and nothing is lost", async () => {
  const { dir, start, sluice, stored } = taskThat(HANG, "b", 'timeout="1h"');
  const { child, done } = start(["run", "RDF.xml"]);
  await expect.poll(() => existsSync(path.join(dir, "called")), { timeout: 90_000 }).toBe(true);
  child.kill("SIGTERM");
  expect([(await done).status, stored()]).toEqual([143, "a"]);
  await sluice(["run", "RDF.xml"], { env: { CURED: "1" } });
  expect(stored()).toBe("abcde");
});

describeWith("on PostgreSQL", POSTGRES, () => {
  test("a statement that hangs takes its connection with it", async () => {
    const server = await startPostgres();
    onTestFinished(() => server.stop());
    const { sluice } = taskThat('await db.raw("select pg_sleep(3600)");', "b", `url="${server.url}" timeout="1500ms"`);
    await sluice(["run", "RDF.xml"], { status: 1 });
    expect(await server.query("select string_agg(k, '' order by k) as k from letters")).toEqual([{ k: "acde" }]);
  });
});
