import { setImmediate as nextTurn } from "node:timers/promises";
import type { Knex } from "knex";
import { type Migration, migrate } from "../../adapters/state/service-database.ts";
import { NotFoundError, UsageError } from "../../engine/errors.ts";
import { digestOf } from "../../engine/values.ts";
import { suggest } from "../../rdf/diagnostic.ts";
import { LIBRARY_NAME, LIBRARY_NAME_HINT } from "../../rdf/libraries.ts";
import { type LibraryKind, toEntry } from "./entries.ts";

export interface Library {
  kind: LibraryKind;
  name: string;
}

export interface LibraryEntry {
  id: number;
  value: string;
  addedAt: string;
}

export interface Addition {
  added: number;
  duplicates: number;
  refused: { value: string; reason: string }[];
}

const MIGRATIONS: Migration[] = [
  async (db) => {
    await db.schema.createTable("libraries", (table) => {
      table.increments("id");
      table.text("kind").notNullable();
      table.text("name").notNullable();
      table.unique(["kind", "name"]);
    });
    await db.schema.createTable("library_entries", (table) => {
      table.increments("id");
      table.integer("library").notNullable().references("libraries.id").onDelete("cascade");
      table.text("identity").notNullable();
      table.text("value").notNullable();
      table.double("added_at").notNullable();
      table.unique(["library", "identity"]);
      table.index(["library", "id"]);
    });
  },
];

/** SQLite takes at most 500 rows in one insert. */
const BATCH = 400;

/** The named lists of keywords and of addresses. */
export class Libraries {
  private constructor(private readonly db: Knex) {}

  static async open(db: Knex): Promise<Libraries> {
    await migrate(db, "libraries", MIGRATIONS);
    return new Libraries(db);
  }

  async list(kind: LibraryKind): Promise<{ name: string; entries: number }[]> {
    const rows = await this.db("libraries as l")
      .leftJoin("library_entries as e", "e.library", "l.id")
      .where({ kind })
      .groupBy("l.name")
      .select("l.name")
      .count<{ name: string; entries: number | string }[]>("e.id as entries");
    return rows
      .map(({ name, entries }) => ({ name, entries: Number(entries) }))
      .sort((a, b) => a.name.localeCompare(b.name, "en"));
  }

  /** Creates the library if it is new. Each batch commits by itself, so an addition that was cut short can be repeated. */
  async add({ kind, name }: Library, values: string[]): Promise<Addition> {
    if (!LIBRARY_NAME.test(name))
      throw new UsageError("library-name", `"${name}" cannot be used: ${LIBRARY_NAME_HINT}`);
    await this.db("libraries").insert({ kind, name }).onConflict(["kind", "name"]).ignore();
    const library = await this.#idOf({ kind, name });
    const addition: Addition = { added: 0, duplicates: 0, refused: [] };
    for await (const batch of inBatches(values)) {
      const rows = batch.flatMap((value) => {
        const entry = toEntry(kind, value);
        if ("value" in entry)
          return { library, identity: digestOf(entry.identity), value: entry.value, added_at: Date.now() };
        addition.refused.push({ value, reason: entry.problem });
        return [];
      });
      if (rows.length === 0) continue;
      const added = await this.db.transaction(async (tx) => {
        // Writers take turns: two that held the same entries in different orders would deadlock.
        await tx("libraries").where({ id: library }).forUpdate();
        return tx("library_entries").insert(rows, ["id"]).onConflict(["library", "identity"]).ignore();
      });
      addition.added += added.length;
      addition.duplicates += rows.length - added.length;
    }
    return addition;
  }

  /** Entries are found in any spelling that would be a duplicate. Gives how many were there. */
  async remove(library: Library, values: string[]): Promise<number> {
    const id = await this.#idOf(library);
    let removed = 0;
    for await (const batch of inBatches(values)) {
      const identities = batch
        .map((value) => toEntry(library.kind, value))
        .flatMap((entry) => ("identity" in entry ? digestOf(entry.identity) : []));
      removed += await this.db("library_entries").where({ library: id }).whereIn("identity", identities).delete();
    }
    return removed;
  }

  async delete(library: Library): Promise<void> {
    const id = await this.#idOf(library);
    await this.db("libraries").where({ id }).delete();
  }

  /** A page of entries, the oldest first. */
  async entries(
    library: Library,
    { after = 0, limit, containing }: { after?: number; limit: number; containing?: string },
  ): Promise<{ items: LibraryEntry[]; next: number | null }> {
    const id = await this.#idOf(library);
    const query = this.db("library_entries").where({ library: id }).where("id", ">", after);
    if (containing)
      query.whereRaw("lower(value) like lower(?) escape '!'", [`%${containing.replace(/[!%_]/g, "!$&")}%`]);
    const rows = await query
      .orderBy("id")
      .limit(limit + 1)
      .select<{ id: number; value: string; added_at: number }[]>("id", "value", "added_at");
    const items = rows
      .slice(0, limit)
      .map((row) => ({ id: row.id, value: row.value, addedAt: new Date(row.added_at).toISOString() }));
    return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
  }

  /** All of them, the oldest first. */
  async values(library: Library): Promise<string[]> {
    const id = await this.#idOf(library);
    return this.db("library_entries").where({ library: id }).orderBy("id").pluck<string[]>("value");
  }

  async #idOf({ kind, name }: Library): Promise<number> {
    const found = await this.db("libraries").where({ kind, name }).first<{ id: number } | undefined>("id");
    if (found) return found.id;
    const names = (await this.list(kind)).map((library) => library.name);
    const hint =
      names.length > 0 ? suggest(name, names, "the libraries are") : `"sluice ${kind} add ${name} …" makes it`;
    throw new NotFoundError(
      "unknown-library",
      `there is no ${kind === "urls" ? "URL" : "keyword"} library "${name}"; ${hint}`,
    );
  }
}

/** SQLite answers without a pause, and a server has other callers. */
async function* inBatches(values: string[]): AsyncGenerator<string[]> {
  for (let from = 0; from < values.length; from += BATCH) {
    yield values.slice(from, from + BATCH);
    await nextTurn();
  }
}
