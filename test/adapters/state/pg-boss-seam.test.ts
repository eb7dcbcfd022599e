import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { rangeOf } from "../../../adapters/state/postgres/bands.ts";
import { startBoss } from "../../../adapters/state/postgres/job-queue.ts";
import { activeAmong, hasJobs, lapsedIn, readyBands, together } from "../../../adapters/state/postgres/pg-boss-seam.ts";
import { POSTGRES } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { usePostgres } from "./postgres.ts";

describeWith("pg-boss's table", POSTGRES, () => {
  const postgres = usePostgres();

  test("shows what its public methods did", async () => {
    const client = new pg.Client((await postgres.createDatabase()).url);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query("create schema sluice; set search_path = sluice");
    const sent = [];
    const sql = {
      async all(text, values) {
        sent.push(text);
        return [await client.query(text, values)].flat().flatMap(({ rows }) => rows);
      },
    };
    const boss = await startBoss(sql);
    onTestFinished(() => boss.stop({ graceful: false }));
    await boss.createQueue("q");
    expect(await hasJobs(sql, "q")).toBe(false);

    const bands = [7, 3].map((band) => ({ band, host: `host ${band}` }));
    await boss.insert(
      "q",
      bands.map(({ band, host }) => ({ data: { lane: host }, priority: rangeOf(band).minPriority })),
    );
    expect(await hasJobs(sql, "q")).toBe(true);
    expect(await readyBands(sql, "q", undefined, 9)).toEqual(bands);
    expect(await readyBands(sql, "q", 7, 9)).toEqual(bands.toReversed());

    sent.length = 0;
    const batch = together(sql);
    const db = { executeSql: async (text, values) => ({ rows: await batch.all(text, values) }) };
    const fetched = (await Promise.all(bands.map(({ band }) => boss.fetch("q", { ...rangeOf(band), db })))).flat();
    expect(fetched.map(({ data }) => data.lane)).toEqual(["host 7", "host 3"]);
    expect(sent.filter((text) => /skip locked/i.test(text))).toHaveLength(1);
    expect(await readyBands(sql, "q", undefined, 9)).toEqual([]);

    const [{ id }] = fetched;
    expect(await activeAmong(sql, "q", [id])).toEqual([{ id, retryCount: 0 }]);
    expect(await lapsedIn(sql, "q", 3_600_000)).toEqual([]);
    expect(await lapsedIn(sql, "q", -1000)).toHaveLength(2);
    await boss.fail("q", id);
    expect(await activeAmong(sql, "q", [id])).toEqual([]);
    await boss.fetch("q");
    expect(await activeAmong(sql, "q", [id])).toEqual([{ id, retryCount: 1 }]);
  });
});
