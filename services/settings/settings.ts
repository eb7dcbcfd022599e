import { isDeepStrictEqual } from "node:util";
import type { Knex } from "knex";
import * as z from "zod";
import { migrate } from "../../adapters/state/service-database.ts";
import { ConflictError } from "../../engine/errors.ts";
import { PREVIEW_DEFAULTS, PREVIEW_SETTINGS } from "../previews/settings.ts";
import { audit } from "../users/audit.ts";

const host = z
  .string()
  .trim()
  .toLowerCase()
  .refine(
    (text) => /^(\[[\da-f:]+\]|[\w.-]+)(:\d+)?$/.test(text) && URL.canParse(`http://${text}`),
    "write a host or host:port, such as hooks.internal:8080",
  );

export const SETTINGS = z.strictObject({
  publicSearch: z.boolean().describe("Anyone may search, without logging in"),
  webhookHosts: z.array(host).max(200).describe("Loopback and private hosts that webhooks may call"),
  discoveryHosts: z.array(host).max(200).describe("Loopback and private hosts that any discovery may read"),
  searxngUrl: z
    .union([z.literal(""), z.url({ protocol: /^https?$/ })])
    .describe("The SearXNG instance that discoveries ask"),
  ...PREVIEW_SETTINGS.shape,
});
export type SettingValues = z.infer<typeof SETTINGS>;

const DEFAULTS: SettingValues = {
  publicSearch: false,
  webhookHosts: [],
  discoveryHosts: [],
  searxngUrl: "",
  ...PREVIEW_DEFAULTS,
};

/** What an admin may change while the server runs. They are read at each use, so every node agrees. */
export class Settings {
  private constructor(private readonly db: Knex) {}

  static async open(db: Knex): Promise<Settings> {
    await migrate(db, "settings", [
      ({ schema }) =>
        schema.createTable("settings", (table) => {
          table.text("name").primary();
          table.text("value").notNullable();
        }),
    ]);
    return new Settings(db);
  }

  async read(): Promise<SettingValues> {
    const rows = await this.db<{ name: string; value: string }>("settings").whereIn("name", Object.keys(DEFAULTS));
    return { ...DEFAULTS, ...Object.fromEntries(rows.map(({ name, value }) => [name, JSON.parse(value) as unknown])) };
  }

  /** `seen` has the values that the person saw. A setting that has another by now is not overwritten. */
  async change(changes: Partial<SettingValues>, by: string, seen: Partial<SettingValues> = {}): Promise<SettingValues> {
    await this.db.transaction(async (db) => {
      for (const name of Object.keys(changes).sort() as (keyof SettingValues)[]) {
        // This write changes nothing, but locks the row, also of a setting that still has its default.
        const [row] = await db<{ name: string; value: string }>("settings")
          .insert({ name, value: JSON.stringify(DEFAULTS[name]) })
          .onConflict("name")
          .merge(["name"])
          .returning("value");
        if (name in seen && !isDeepStrictEqual(JSON.parse(row?.value ?? "null"), seen[name]))
          throw new ConflictError("conflict", `someone else has set ${name} to ${row?.value} since you read it`);
        const value = JSON.stringify(changes[name]);
        await db("settings").where({ name }).update({ value });
        await audit(db, { by, action: "setting.change", subject: name, detail: value });
      }
    });
    return this.read();
  }
}
