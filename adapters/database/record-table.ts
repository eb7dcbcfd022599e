import { flatten, identityKeys, LINKS, type RecordView } from "../../engine/records/record-view.ts";
import { asText, type Value } from "../../engine/values.ts";
import type { BlockPlan, FlatColumn } from "../../rdf/plan.ts";
import { quotedTable } from "./catalog.ts";
import { fit } from "./column-types.ts";
import type { Claim } from "./hashcodes.ts";
import type { Session } from "./session.ts";
import { HASHCODE_COLUMN, type TableDefinition, type WantedColumn } from "./table-definition.ts";

/** The table of a block under review also has each record's links. */
const LINKS_COLUMN: WantedColumn = { name: LINKS, type: "text", array: true };
const MISSING_COLUMN: WantedColumn = { name: "_missing_since", type: "datetime", array: false };

type Row = Pick<Claim, "record" | "hashcode">;

/** The rows of a `<database table>`. */
export class RecordTable {
  #columns: WantedColumn[];

  constructor(
    readonly definition: TableDefinition,
    private readonly block: BlockPlan,
    private readonly keys: FlatColumn[],
  ) {
    this.#columns = [
      ...keys,
      ...(block.review ? [LINKS_COLUMN] : []),
      ...(block.missing === "mark" ? [MISSING_COLUMN] : []),
    ];
  }

  async prepare(session: Session, isMadeByRule: boolean): Promise<void> {
    await this.definition.prepare(session, this.#columns, isMadeByRule);
    // A mark is cleared on a record's return, also once the rule has stopped marking.
    if (this.definition.find(MISSING_COLUMN.name)) this.#columns = [...new Set([...this.#columns, MISSING_COLUMN])];
  }

  /** The first column that has to be widened for these records, and may be. */
  tooNarrowFor(records: RecordView[]): { column: string; type: string } | undefined {
    const own = this.keys
      .map((column) => ({ column, place: this.definition.placeOf(column.name) }))
      .filter(({ place }) => place.isOwn);
    for (const { payload } of own.length > 0 ? records : []) {
      const values = flatten(this.keys, payload);
      for (const { column, place } of own) {
        const fitted = fit(values[column.name] ?? null, column, place);
        if ("wider" in fitted) return { column: column.name, type: fitted.wider };
      }
    }
    return undefined;
  }

  /** Goes by what the table holds, not by the records' status: a person may have deleted from it, or from the hashcodes. */
  async write(session: Session, rows: Row[]): Promise<void> {
    const { definition } = this;
    const table = quotedTable(session, definition.dialect, definition.name);
    const names = this.#columns.map(({ name }) => this.#quoted(session, name));
    const found = definition.isOwn ? await this.#byHashcode(session, table, rows) : undefined;
    const added: Value[][] = [];
    for (const row of rows) {
      const { missing } = row.record.payload;
      if (missing?.mode === "keep") continue;
      const where = found ? found.get(row.hashcode) : await this.#byValues(session, table, row.record);
      const [condition, values] = where ?? ["", []];
      if (missing && !where) continue;
      if (missing?.mode === "delete") await session.query(`delete from ${table} where ${condition}`, values);
      else if (!where) {
        added.push([...this.#valuesOf(row.record, this.#columns), ...(found ? [row.hashcode] : [])]);
        // The next record may have the same key.
        if (!found && definition.hasKeyAmong(this.keys)) await session.insert(table, names, added.splice(0));
      } else {
        const columns = missing ? [MISSING_COLUMN] : this.#columns;
        const settings = columns.map(({ name }) => `${this.#quoted(session, name)} = \0`).join(", ");
        if (settings)
          await session.query(`update ${table} set ${settings} where ${condition}`, [
            ...this.#valuesOf(row.record, columns),
            ...values,
          ]);
      }
    }
    await session.insert(table, found ? [...names, HASHCODE_COLUMN] : names, added);
  }

  async #byHashcode(session: Session, table: string, rows: Row[]): Promise<Map<string, [string, Value[]]>> {
    const query = `select ${HASHCODE_COLUMN} as hashcode from ${table} where ${HASHCODE_COLUMN} in (\0)`;
    const present =
      rows.length > 0
        ? await session.queryIn<{ hashcode: string }>(
            query,
            rows.map(({ hashcode }) => hashcode),
          )
        : [];
    return new Map(present.map(({ hashcode }) => [hashcode, [`${HASHCODE_COLUMN} = \0`, [hashcode]]]));
  }

  /** In someone else's table a row is found by the primary key or, without one, by what it was written with. */
  async #byValues(session: Session, table: string, record: RecordView): Promise<[string, Value[]] | undefined> {
    const { definition, keys, block } = this;
    const isKeyed = definition.hasKeyAmong(keys);
    const identity = identityKeys(block).map(({ filter, key }) =>
      keys.find((column) => column.filter === filter && column.id === key),
    );
    const named =
      identity.length === block.hashcode.length && identity.every((column) => column !== undefined) ? identity : keys;
    const columns = isKeyed
      ? keys.filter(({ name }) => definition.find(name)?.isInKey)
      : named.filter(({ type }) => type !== "json");
    for (const version of isKeyed ? [record, record.before] : [record.before]) {
      if (!version || columns.length === 0) continue;
      const values = this.#valuesOf(version, columns);
      if (isKeyed && values.includes(null)) throw new Error("it has no value for the table's primary key");
      const condition = columns
        .map(({ name }, index) => `${this.#quoted(session, name)} ${values[index] === null ? "is null" : "= \0"}`)
        .join(" and ");
      const bound = values.filter((value) => value !== null);
      if ((await session.query(`select 1 from ${table} where ${condition} limit 1`, bound)).length > 0)
        return [condition, bound];
    }
    return undefined;
  }

  #valuesOf({ payload, links }: RecordView, columns: WantedColumn[]): Value[] {
    const values = flatten(this.keys, payload);
    values[LINKS] = links;
    values[MISSING_COLUMN.name] = payload.missing
      ? new Date(payload.missing.since).toISOString().replace(/\.\d+/, "")
      : null;
    return columns.map((column) => {
      const [value, place] = [values[column.name] ?? null, this.definition.placeOf(column.name)];
      const fitted = fit(value, column, place);
      if ("value" in fitted) return fitted.value;
      throw new Error(
        `in the column "${column.name}" (${place.type}) the value ${asText(value).slice(0, 80)} ${fitted.problem}`,
      );
    });
  }

  #quoted({ driver }: Session, name: string): string {
    return driver.quote(this.definition.find(name)?.name ?? name);
  }
}
