import { expect, test } from "vitest";
import { sheetsInPage } from "../../../services/previews/sheets.ts";

test("each sheet has its name, its merged cells and its values as they are shown, without comments", () => {
  const page = `<h1>Overview</h1><A HREF="#table0">水位</A>
    <A NAME="table0"><h1>Sheet 1: <em>水位</em></h1></A>
    <table><tr>\n\t\t<td colspan=2>A &lt;b&gt;</td></tr>
    <tr><td><a class="comment-indicator"></a>\n\t\t<comment>note</comment>\n\t\tx<br>y</td><td sdval="0.25">25%</td></tr></table>
    <A NAME="table2"><h1>Sheet 2: <em>B &amp; c</em></h1></A><table>${"<tr><td>1</td></tr>".repeat(1001)}</table>`;
  const [first, second] = sheetsInPage(page);
  expect(first).toEqual({
    name: "水位",
    rows: [[{ text: "A <b>", columns: 2 }], [{ text: "x\ny" }, { text: "25%", isNumber: true }]],
    isCut: false,
  });
  expect([second.name, second.rows.length, second.isCut]).toEqual(["B & c", 1000, true]);
});
