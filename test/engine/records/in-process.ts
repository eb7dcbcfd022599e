// Plays histories through the whole engine, with its SQLite state and target, on one thread and with no network.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import Database from "better-sqlite3";
import { SqlTarget } from "../../../adapters/database/sql-target.ts";
import { SqliteRunStore } from "../../../adapters/state/sqlite-store.ts";
import { loadRules } from "../../../services/rules/load.ts";
import { PageError } from "../../../engine/errors.ts";
import { TaskRun } from "../../../engine/run/task-run.ts";
import { Extractor } from "../../../filters/page/extractor.ts";
import { playHistory, Shop } from "./history-model.ts";

const SITE = "http://shop.test";

function fetcherOf(shop, signal) {
  return {
    open: async () => undefined,
    close: async () => undefined,
    async fetch({ url }) {
      const [status, body] = shop.answer(url.slice(SITE.length)) ?? [];
      signal.throwIfAborted();
      if (status === 404) return { kind: "gone", reason: "HTTP 404" };
      if (status !== 200) throw new PageError(`http-${status}`, `HTTP ${status}`);
      return { kind: "page", page: { url, contentType: "text/html", bytes: Buffer.from(body) } };
    },
  };
}

/** A kill loses what was not committed: from that moment the state takes no more writes. */
function dyingWith(store, signal) {
  const guard = (state) => {
    for (const name of ["commit", "acknowledge"]) {
      const write = state[name].bind(state);
      state[name] = async (changes) => (signal.throwIfAborted(), write(changes));
    }
    return state;
  };
  const lease = store.lease.bind(store);
  store.lease = async (task) => {
    const held = await lease(task);
    return {
      ...held,
      begin: async (start) => guard(await held.begin(start)),
      resume: async (run) => guard(await held.resume(run)),
    };
  };
  return store;
}

export async function playInProcess(seed) {
  const dir = mkdtempSync(path.join(tmpdir(), "sluice-model-"));
  const [shop, file] = [new Shop(), path.join(dir, "RDF.xml")];
  async function run(rule, killAfter = Infinity) {
    writeFileSync(file, rule);
    const [{ plan, source }] = (await loadRules([file])).tasks;
    const kill = new AbortController();
    shop.onRequest = () => void (--killAfter < 0 && kill.abort());
    const extractor = new Extractor(plan, {});
    const store = dyingWith(new SqliteRunStore(dir), kill.signal);
    const world = {
      store,
      workers: { extract: async (_, extraction) => JSON.stringify(await extractor.extract(extraction)) },
      checkOwner: async () => undefined,
      createFetcher: async (signal) => fetcherOf(shop, signal),
      createTarget: async (block) => new SqlTarget(plan, block, block.connection),
      openSinks: async () => [],
    };
    const { status } = await new TaskRun(plan, world, { source, signal: kill.signal }).done.finally(() =>
      store.close(),
    );
    return status === "interrupted" ? "killed" : status;
  }
  function query(statement) {
    const db = new Database(path.join(dir, "shop.db"));
    try {
      return db.prepare(statement).all();
    } finally {
      db.close();
    }
  }
  await playHistory(seed, { shop, site: SITE, database: "sqlite:shop.db", task: "goods", run, query }).finally(() =>
    rmSync(dir, { recursive: true, force: true }),
  );
}
