import type { Knex } from "knex";
import { migrate } from "../../adapters/state/service-database.ts";

export function prepareTables(db: Knex): Promise<void> {
  return migrate(db, "tasks", [
    async (transaction) => {
      await transaction.schema.createTable("schedules", (table) => {
        table.text("name").primary();
        table.text("timing").notNullable().defaultTo("");
        table.double("due");
        table.double("madeAt").notNullable().defaultTo(0);
        table.text("pausedBy");
        table.text("version");
        table.double("startedAt");
        table.double("endedAt");
        table.text("error");
      });
      await transaction.schema.createTable("run_requests", (table) => {
        table.increments("id");
        table.text("task").notNullable();
        table.double("due");
        table.text("by").notNullable();
        table.text("mode");
        table.text("version").notNullable();
        table.text("trigger").notNullable();
        table.integer("run");
        table.text("state").notNullable();
        table.text("error");
        table.double("requestedAt").notNullable();
        table.double("closedAt");
        table.double("claimedAt").notNullable().defaultTo(0);
        table.unique(["task", "due"]);
        table.index(["task", "id"]);
      });
      await transaction.raw("create unique index run_requests_open on run_requests (task) where state = 'open'");
    },
  ]);
}
