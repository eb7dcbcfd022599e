// The guides that need another program.
import { onTestFinished, test } from "vitest";
import { CHROMIUM } from "../support/console.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { follow } from "./reader.ts";

describeWith("the guide to sites that scripts build", CHROMIUM, () => {
  test("gives what it shows", () => follow("docs/guides/scripts.md"));
});

describeWith("the guide to several machines", POSTGRES, () => {
  test("gives what it shows", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    await follow("docs/guides/cluster.md", { env: { STATE_URL: postgres.url } });
  });
});
