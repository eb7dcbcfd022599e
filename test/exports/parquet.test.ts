import path from "node:path";
import { expect, test } from "vitest";
import { encodeRecords } from "../../adapters/files/export.ts";
import { writeOutput } from "../../adapters/files/output.ts";
import { describeWith } from "../support/needs.ts";
import { DUCKDB, duckdb } from "../support/s3.ts";
import { workspace } from "../support/workspace.ts";

async function write(columns, records) {
  const [file, warnings] = [path.join(workspace().dir, "a.parquet"), []];
  await writeOutput(
    file,
    encodeRecords("parquet", columns, records, (message) => warnings.push(message)),
  );
  return { file, warnings };
}

describeWith("Parquet, read by DuckDB", DUCKDB, () => {
  // prettier-ignore
  test.each([
    ["text", ["中文😀", "", "007"], "VARCHAR"],
    ["number", [12.5, -3], "DOUBLE", ["12.5", "-3.0"]],
    ["number", [0.1, "12345678901234567890"], "DECIMAL(38,9)", ["0.100000000", "12345678901234567890.000000000"]],
    ["integer", [-1, "9223372036854775807"], "BIGINT", ["-1", "9223372036854775807"]],
    ["integer", [1, "9223372036854775808"], "DECIMAL(38,0)", ["1", "9223372036854775808"]],
    ["decimal", [-19.99, 1e21, 1.5e-7], "DECIMAL(38,9)", ["-19.990000000", "1000000000000000000000.000000000", "0.000000150"]],
    ["decimal", ["0.12345678901234567891"], "DECIMAL(38,20)"],
    ["boolean", [true, false], "BOOLEAN", ["true", "false"]],
    ["json", [{ a: [1] }, "x", [2]], "JSON", ['{"a":[1]}', '"x"', "[2]"]],
    ["day", ["2026-03-01", "1949-10-01"], "DATE"],
    ["date", ["2026-03-01"], "DATE"],
    ["date", ["2026-03-01T10:00:00.250+08:00"], "TIMESTAMP WITH TIME ZONE", ["2026-03-01 02:00:00.25+00"]],
    ["datetime", ["2026-03-01T10:00:00", "2026-03-02"], "TIMESTAMP", ["2026-03-01 10:00:00", "2026-03-02 00:00:00"]],
    ["number", [[1, 2.5], []], "DOUBLE[]", ["[1.0, 2.5]", "[]"]],
    ["text", [["a", null], "b"], "VARCHAR[]", ["[a, NULL]", "[b]"]],
    ["integer", [], "BIGINT"],
    [undefined, [1.5], "DOUBLE", ["1.5"]],
  ])("%s %j is %s", async (type, values, sqlType, texts = values) => {
    const { file, warnings } = await write([type ? { name: "v", type } : "v"], [...values, null].map((v) => ({ v })));
    const rows = duckdb(`set timezone = 'UTC'; select typeof(v) as type, v::varchar as text from '${file}'`);
    expect(rows).toEqual([...texts, null].map((text) => ({ type: sqlType, text })));
    expect(warnings).toEqual([]);
  });

  test.each([
    ["number", [1.5, "n/a"]],
    ["decimal", ["1".repeat(30), `0.${"1".repeat(20)}`]],
    ["date", ["2026-03-01T10:00:00+08:00", "2026-03-01T10:00:00"]],
  ])("%s %j is kept whole as text, with a warning", async (type, values) => {
    const { file, warnings } = await write(
      [{ name: "v", type }],
      values.map((v) => ({ v })),
    );
    expect(duckdb(`select v from '${file}'`)).toEqual(values.map((v) => ({ v: String(v) })));
    expect(warnings).toEqual([expect.stringContaining('"v" is written as text')]);
  });

  test("many records make several row groups, and none make an empty table", async () => {
    const columns = [
      { name: "f.序号", type: "integer" },
      { name: "s", type: "text" },
    ];
    const { file } = await write(
      columns,
      Array.from({ length: 120_000 }, (_, n) => ({ "f.序号": n, s: `v${n}` })),
    );
    expect(
      duckdb(`select count(*) as n, count(distinct "f.序号") as ids from '${file}' where s = 'v' || "f.序号"`),
    ).toEqual([{ n: 120_000, ids: 120_000 }]);
    expect(duckdb(`select num_row_groups as n from parquet_file_metadata('${file}')`)).toEqual([{ n: 3 }]);
    expect(duckdb(`select count(s) as n from '${(await write(columns, [])).file}'`)).toEqual([{ n: 0 }]);
  });
});
