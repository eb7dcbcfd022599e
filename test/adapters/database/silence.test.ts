import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { isGone } from "../../../adapters/database/failures.ts";
import { watchSilence } from "../../../adapters/database/silence.ts";
import { POSTGRES } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { usePostgres } from "../state/postgres.ts";

describeWith("a silent connection", POSTGRES, () => {
  const postgres = usePostgres();

  async function connect() {
    const settings = { connectionString: postgres.server.url };
    const client = new pg.Client(settings).on("error", () => undefined);
    await client.connect();
    onTestFinished(() => client.end());
    await watchSilence(client, settings, 100);
    return client;
  }

  test("is kept while the server works on its statement", async () => {
    expect((await (await connect()).query("select pg_sleep(0.6)")).rowCount).toBe(1);
  });

  test("is broken off when its statement never arrives", async () => {
    const client = await connect();
    client.connection.stream.write = () => true;
    await expect(client.query("select 1")).rejects.toSatisfy(isGone);
  });
});
