import type { Knex } from "knex";
import { migrate } from "../../adapters/state/service-database.ts";
import type { Role } from "./roles.ts";

export interface UserRow {
  name: string;
  role: Role;
  password_hash: string;
  created_at: number;
}

export interface CredentialRow {
  id: string;
  fingerprint: string;
  /** A `device` marks a browser in which its user has logged in before, and grants nothing. */
  kind: "session" | "token" | "device" | "setup";
  user_name: string | null;
  label: string;
  /** The most that it may do, whatever its user may. */
  role: Role;
  created_at: number;
  used_at: number | null;
  expires_at: number | null;
  /** The token that made this one. */
  maker_id?: string;
}

export function migrateUsers(db: Knex): Promise<void> {
  return migrate(db, "users", [
    ({ schema }) =>
      schema
        .createTable("users", (table) => {
          table.text("name").primary();
          table.text("role").notNullable();
          table.text("password_hash").notNullable();
          table.double("created_at").notNullable();
        })
        .createTable("credentials", (table) => {
          table.text("id").primary();
          table.text("fingerprint").notNullable().unique();
          table.text("kind").notNullable();
          table.text("user_name").references("users.name").onDelete("cascade").index();
          table.text("label").notNullable();
          table.text("role").notNullable();
          table.double("created_at").notNullable();
          table.double("used_at");
          table.double("expires_at");
        })
        .createTable("login_attempts", (table) => {
          table.text("key").primary();
          table.text("user_name").index();
          table.integer("count").notNullable();
          table.double("ends_at").notNullable();
        })
        .createTable("audit", (table) => {
          table.increments("id");
          table.double("at").notNullable();
          table.text("actor").notNullable().index();
          table.text("action").notNullable();
          table.text("subject").notNullable().index();
          table.text("detail").notNullable();
        }),
    (db) => db.raw("alter table credentials add column maker_id text references credentials (id) on delete cascade"),
  ]);
}
