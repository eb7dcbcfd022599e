import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { asText, type ExportedRecord, type Json } from "../../engine/values.ts";
import type { KeyType } from "../../rdf/plan.ts";
import { ParquetColumn } from "./parquet-types.ts";
import { Spool } from "./spool.ts";

/** A row group is held in memory, and is encoded without a pause. */
const GROUP = { rows: 50_000, characters: 8_000_000 };

/** A file has one schema, which only the last record settles. So the records wait on disk, a row group at a time. */
export async function* encodeParquet(
  described: { name: string; type?: KeyType; array?: boolean }[],
  records: AsyncIterable<ExportedRecord>,
  warn: (message: string) => void,
): AsyncGenerator<Uint8Array> {
  const columns = described.map(({ name, type, array }) => new ParquetColumn(name, type, array));
  const groups = new Spool();
  try {
    let [rows, characters] = [[] as string[], 0];
    for await (const record of records) {
      const values = columns.map(({ name }) => record[name] ?? null);
      columns.forEach((column, index) => column.see(values[index] ?? null));
      const row = JSON.stringify(values);
      if (rows.push(row) < GROUP.rows && (characters += row.length) < GROUP.characters) continue;
      groups.add(`[${rows.join()}]`);
      [rows, characters] = [[], 0];
    }
    if (rows.length > 0) groups.add(`[${rows.join()}]`);
    for (const { name, misfit } of columns)
      if (misfit !== undefined)
        warn(
          `the column "${name}" is written as text, since no one type holds both ${JSON.stringify(asText(misfit).slice(0, 60))} and its other values`,
        );
    yield* encodeGroups(columns, groups);
  } finally {
    groups.close();
  }
}

async function* encodeGroups(columns: ParquetColumn[], groups: Spool): AsyncGenerator<Uint8Array> {
  const writer = new ByteWriter();
  const drain = (): Uint8Array => {
    const bytes = new Uint8Array(writer.getBuffer());
    writer.index = 0;
    return bytes;
  };
  const schema = [{ name: "record", num_children: columns.length }, ...columns.flatMap((column) => column.schema)];
  const file = new ParquetWriter({ writer, schema });
  for (const text of groups.read()) {
    const rows = JSON.parse(text) as Json[][];
    const columnData = columns.map((column, index) => ({
      name: column.name,
      data: rows.map((row) => column.encode(row[index] ?? null)),
    }));
    await file.write({ columnData, rowGroupSize: rows.length });
    yield drain();
  }
  await file.finish();
  yield drain();
}
