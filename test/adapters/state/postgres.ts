import pg from "pg";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { PostgresRunStore } from "../../../adapters/state/postgres/store.ts";
import { startPostgres } from "../../support/databases.ts";

/** One server for a suite. `createDatabase` gives an empty database on it, with a way to query that. */
export function usePostgres() {
  const shared = { server: undefined, createDatabase };
  let databases = 0;
  beforeAll(async () => void (shared.server = await startPostgres()), 120_000);
  afterAll(() => shared.server?.stop());
  async function createDatabase() {
    const name = `state_${++databases}`;
    await shared.server.query(`create database ${name}`);
    const url = shared.server.url.replace(/sluice$/, name);
    return { url, query: (text, values) => queryIn(url, text, values) };
  }
  return shared;
}

export function openStore(url, options = {}) {
  const store = new PostgresRunStore(url, { takeoverMs: 15_000, ...options });
  onTestFinished(() => store.close());
  return store;
}

async function queryIn(connectionString, text, values) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}
