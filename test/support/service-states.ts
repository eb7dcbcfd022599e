import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll } from "vitest";
import { openServiceDatabase } from "../../adapters/state/service-database.ts";
import { POSTGRES, startPostgres } from "./databases.ts";
import { describeWith } from "./needs.ts";

/** Runs a suite on each kind of service database. `nodes` holds two pools for it, or on SQLite one pool twice. */
export function onEachServiceDatabase(suite) {
  for (const [name, needs] of [
    ["SQLite", { found: true }],
    ["PostgreSQL", POSTGRES],
  ])
    describeWith(`on ${name}`, needs, () => {
      const nodes = [];
      let folder, postgres;
      beforeAll(async () => {
        folder = mkdtempSync(path.join(tmpdir(), "sluice-services-"));
        postgres = needs === POSTGRES ? await startPostgres() : undefined;
        const open = () => openServiceDatabase({ path: folder, url: postgres?.url });
        nodes.push(open());
        nodes.push(postgres ? open() : nodes[0]);
      });
      afterAll(async () => {
        for (const db of nodes) await db.destroy();
        await postgres?.stop();
        rmSync(folder, { recursive: true, force: true });
      });
      suite(nodes);
    });
}
