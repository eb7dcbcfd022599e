import type { Knex } from "knex";
import * as z from "zod";
import { migrate } from "../../adapters/state/service-database.ts";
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
  ...PREVIEW_SETTINGS.shape,
});
export type SettingValues = z.infer<typeof SETTINGS>;

const DEFAULTS: SettingValues = { publicSearch: false, webhookHosts: [], ...PREVIEW_DEFAULTS };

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

  async change(changes: Partial<SettingValues>, by: string): Promise<SettingValues> {
    await this.db.transaction(async (db) => {
      for (const [name, setting] of Object.entries(changes)) {
        const value = JSON.stringify(setting);
        await db("settings").insert({ name, value }).onConflict("name").merge();
        await audit(db, { by, action: "setting.change", subject: name, detail: value });
      }
    });
    return this.read();
  }
}
