import type { Knex } from "knex";
import { migrate } from "../../adapters/state/service-database.ts";

/** Spells an object's fields as columns: `madeAt` is `made_at`. */
export function toColumns(fields: object): Record<string, unknown> {
  return renamed(fields, (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
}

export function toFields(row: object): unknown {
  return renamed(row, (name) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()));
}

function renamed(object: object, rename: (name: string) => string): Record<string, unknown> {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [rename(name), value]));
}

export function migrateTasks(db: Knex): Promise<void> {
  return migrate(db, "tasks", [
    async (transaction) => {
      await transaction.schema.createTable("schedules", (table) => {
        table.text("name").primary();
        table.text("timing").notNullable().defaultTo("");
        table.double("due");
        table.double("made_at").notNullable().defaultTo(0);
        table.text("paused_by");
        table.text("version");
        table.double("started_at");
        table.double("ended_at");
        table.text("error");
      });
      await transaction.schema.createTable("run_requests", (table) => {
        table.increments("id");
        table.text("task").notNullable();
        table.double("due");
        table.text("requested_by").notNullable();
        table.text("mode");
        table.text("version").notNullable();
        table.text("trigger").notNullable();
        table.integer("run");
        table.text("status").notNullable();
        table.text("error");
        table.double("requested_at").notNullable();
        table.double("closed_at");
        table.double("claimed_at").notNullable().defaultTo(0);
        table.unique(["task", "due"]);
        table.index(["task", "id"]);
      });
      await transaction.raw("create unique index run_requests_open on run_requests (task) where status = 'open'");
    },
  ]);
}
