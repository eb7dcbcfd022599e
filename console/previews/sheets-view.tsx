import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Sheet } from "../../services/previews/sheets.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Empty, Notice } from "../ui/states.tsx";

export function SheetsView({ sheets, name }: { sheets: Sheet[]; name: string }): VNode {
  const [current, setCurrent] = useState(0);
  const sheet = sheets[current];
  if (!sheet) return <Empty icon="file" title={t("The workbook is empty", "工作簿是空的")} />;
  // A title above the table is one cell.
  const header = sheet.rows.findIndex((cells) => cells.filter(({ text }) => text !== "").length > 1);
  return (
    <>
      {sheets.length > 1 && (
        <div class="row" role="group" aria-label={t("Sheets", "工作表")}>
          {sheets.map((each, index) => (
            <Button pressed={index === current} onClick={() => setCurrent(index)}>
              {each.name || index + 1}
            </Button>
          ))}
        </div>
      )}
      <div key={current} class="sheet" role="region" aria-label={sheet.name || name} tabIndex={0}>
        <table>
          <tbody>
            {sheet.rows.map((cells, row) => (
              <tr class={row === header && !cells.some(({ isNumber }) => isNumber) ? "head" : undefined}>
                {cells.map(({ text, isNumber, columns, rows }) => (
                  <td class={isNumber ? "number" : undefined} colSpan={columns} rowSpan={rows}>
                    {text}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {sheet.isCut && (
        <Notice tone="info">
          {t(
            "This is only the start of the sheet. Download the file to see it all.",
            "这里只显示工作表的开头部分，完整内容请下载文件查看。",
          )}
        </Notice>
      )}
    </>
  );
}
