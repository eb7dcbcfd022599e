// A CSV file of over 2 MB is read in parts. It must give what the same file gives when it is read whole.
import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

const LINES = 2500;
const text = (id) => `第 ${id} 行, "quoted"\n${"文字 and words ".repeat(70)}end`;
const numbers = Array.from({ length: LINES }, (_, index) => index + 1);

/** Only the last line shows that the day comes first, and that a comma is the decimal mark. */
function table(separator, end = "\r\n") {
  const line = (id) => [id, id < LINES ? "03/04/2026" : "25/04/2026", id < LINES ? "1.234" : "1.234,50", text(id)];
  const quoted = (cells) => cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(separator);
  const lines = ["Stock report", "", ...[["Id", "Day", "Price", "Text"], ...numbers.map(line)].map(quoted)];
  return [...lines, quoted(["Total", "", "3.085.000,50", ""]), ""].join(end);
}

const rule = (source) => `<task id="t"><filter id="line" in="${source}"><rows csv="true"/>
  <key id="id" json="$.id" type="number"/><key id="day" json="$.day" type="date"/>
  <key id="price" json="$.price" type="number"/><key id="text" json="$.text"/></filter></task>`;
const brief = (records) => records.map(({ id, day, price, text }) => [id, day, price, text.length, text.slice(0, 9)]);
const expected = () =>
  numbers.map((id) => {
    const [day, price] = id < LINES ? ["2026-04-03", 1234] : ["2026-04-25", 1234.5];
    return [id, day, price, text(id).length, text(id).slice(0, 9)];
  });

test.each([
  ["UTF-8 with commas", () => table(",")],
  ["GBK with semicolons", () => iconv.encode(table(";"), "gbk")],
  ["UTF-16 with tabs", () => iconv.encode(table("\t"), "utf-16le", { addBOM: true })],
])("a large file in %s gives every row in order, read as its last line settles", async (_, content) => {
  const { write, run } = workspace();
  write("big.csv", content());
  expect(brief((await run(rule("big.csv"))).records)).toEqual(expected());
});

test("a large file is read from a server, also compressed", async () => {
  const body = gzipSync(table(",", "\n"));
  const site = await serve({
    "/big.csv": answer(200, { "content-type": "text/csv", "content-encoding": "gzip" }, body),
  });
  const { records } = await workspace().run(rule(`${site.url}/big.csv`));
  expect(brief(records)).toEqual(expected());
});

test("a large file that breaks off inside a quotation gives no row", async () => {
  const { write, run } = workspace();
  write("big.csv", table(",").slice(0, -400));
  const { records, problems } = await run(rule("big.csv"), { status: "failed" });
  expect([records, problems.map(({ code }) => code)]).toEqual([[], ["bad-csv"]]);
});
