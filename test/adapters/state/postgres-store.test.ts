import { onTestFinished } from "vitest";
import { PostgresRunStore } from "../../../adapters/state/postgres/store.ts";
import { POSTGRES } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { runStoreContract } from "./contract.ts";
import { usePostgres } from "./postgres.ts";

function open(url, options = {}) {
  const store = new PostgresRunStore(url, { takeoverMs: 15_000, ...options });
  onTestFinished(() => store.close());
  return store;
}

describeWith("the PostgreSQL store", POSTGRES, () => {
  const postgres = usePostgres();

  runStoreContract(async () => {
    const { url } = await postgres.createDatabase();
    return () => open(url);
  });
});
