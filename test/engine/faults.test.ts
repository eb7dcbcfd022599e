import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { MARIADB, POSTGRES } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { ROOT } from "../support/workspace.ts";

const BOTH = { found: POSTGRES.found && MARIADB.found, install: `${POSTGRES.install} and ${MARIADB.install}` };

describeWith("the short fault run", BOTH, () => {
  test("loses and doubles nothing in any database", async () => {
    const args = ["bench/faults.mjs", "--pages", "500", "--kills", "4"];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT });
    const exact = { rows: 620, lost: 0, doubled: 0, wrong: 0 };
    expect(JSON.parse(stdout)).toMatchObject({
      kills: 4,
      databases: { sqlite: exact, postgres: exact, mariadb: exact },
    });
  });
});
