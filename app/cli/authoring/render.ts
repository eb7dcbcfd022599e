import type { Difference, Explanation, FilterReport, TrialReport } from "../../../authoring/trial/report.ts";
import { asText } from "../../../engine/values.ts";
import { translate } from "../../../messages/translate.ts";
import { plural } from "../../../services/text.ts";
import { clip, messages, table, width } from "../output.ts";

const ROWS_SHOWN = 10;
const DIFFERENCES_SHOWN = 20;
const [NARROWEST_COLUMN, WIDEST_COLUMN] = [14, 80];
const NULL = "-";

/** The widest that a column may be, if all are to fit the terminal. Narrow ones leave their room to the others. */
function columnWidth(cells: string[][]): number {
  const needs = (cells[0] ?? []).map((_, at) =>
    Math.max(...cells.slice(0, 200).map((row) => width(clip(row[at] ?? "", WIDEST_COLUMN)))),
  );
  const fits = (most: number): boolean =>
    needs.reduce((sum, need) => sum + Math.min(need, most) + 2, 0) <= process.stdout.columns;
  let most = WIDEST_COLUMN;
  while (process.stdout.isTTY && most > NARROWEST_COLUMN && !fits(most)) most--;
  return most;
}

function renderRows({ keys, rows, rowCount }: FilterReport, most: number): string {
  if (rows.length === 0 || keys.length === 0) return "";
  const rate = ({ filled, fillRate }: FilterReport["keys"][number]): string =>
    `${filled === 0 || filled === rowCount ? fillRate * 100 : Math.min(99, Math.max(1, Math.round(fillRate * 100)))}%`;
  const cells = [
    ["", ...keys.map(({ id }) => id)],
    ...rows
      .slice(0, most)
      .map(({ values }, at) => [
        String(at + 1),
        ...keys.map(({ id }) => (values[id] === null ? NULL : asText(values[id]))),
      ]),
    ...(rowCount > most ? [["…"]] : []),
    [translate("filled"), ...keys.map(rate)],
  ];
  const room = columnWidth(cells);
  return table(cells.map((row, at) => (at === 0 ? row : row.map((cell) => clip(cell, room)))));
}

function ageOf(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "";
  if (minutes < 120) return ` ${plural(minutes, "minute")} ago`;
  const hours = Math.floor(minutes / 60);
  return ` ${hours < 48 ? plural(hours, "hour") : plural(Math.floor(hours / 24), "day")} ago`;
}

function heading({ id, pages, rowCount, dropped, hasMore }: FilterReport): string {
  const [oldest] = pages
    .filter(({ cached }) => cached)
    .map(({ fetchedAt }) => fetchedAt)
    .sort();
  const remarks = [
    dropped > 0 && `${dropped} dropped`,
    oldest && `cached${ageOf(oldest)}`,
    hasMore && "a run reads more",
  ].filter(Boolean);
  const from = pages.length > 0 ? ` from ${plural(pages.length, "page")}` : "";
  return `${id}: ${plural(rowCount, "row")}${from}${remarks.length > 0 ? ` (${remarks.join("; ")})` : ""}`;
}

function renderExplanation(
  file: string,
  filter: string,
  { severity, subject, key, step, message, hint, url, line }: Explanation,
): string {
  const what =
    subject === "key"
      ? `key "${filter}.${key}"`
      : subject === "input" || step === "class"
        ? `filter "${filter}"`
        : `<${subject}> of "${filter}"`;
  const place = line === undefined ? file : `${file}:${line}`;
  return messages([
    `${place} ${severity}: ${what}${step === "input" ? "" : `, at ${step}`}: ${message}`,
    ...(url ? [`  page: ${url}`] : []),
    `  hint: ${hint}`,
  ]);
}

export function renderTroubles(file: string, { id, explanations, problems }: FilterReport): string {
  const failures = problems.map(
    ({ kind, url, message }) => `${kind === "page" ? "failed" : kind}: ${url || `filter "${id}"`}: ${message}`,
  );
  return messages(failures) + explanations.map((explanation) => renderExplanation(file, id, explanation)).join("");
}

export function renderTrial(file: string, { filters }: TrialReport, showsAll = false): string {
  const parts = filters.map(
    (filter) =>
      messages([heading(filter)]) + renderRows(filter, showsAll ? Infinity : ROWS_SHOWN) + renderTroubles(file, filter),
  );
  return parts.join("\n");
}

export function renderDifferences(differences: Difference[]): string {
  const show = (value: unknown): string => (value === undefined ? "no such key" : clip(JSON.stringify(value), 300));
  const describe = ({ filter, row, key, expected, actual }: Difference): string => {
    if (key !== undefined) return `${filter}.${key}, row ${row}: expected ${show(expected)}, got ${show(actual)}`;
    return expected
      ? `${filter}, row ${row}: missing ${show(expected)}`
      : `${filter}, row ${row}: not expected ${show(actual)}`;
  };
  // One broken key differs in every row, and must not crowd out the others.
  const seen = new Map<string, number>();
  const shown = differences
    .filter(({ filter, key }) => {
      const name = `${filter}.${key}`;
      return (seen.set(name, (seen.get(name) ?? 0) + 1).get(name) ?? 0) <= 3;
    })
    .slice(0, DIFFERENCES_SHOWN);
  const more = differences.length - shown.length;
  return messages([...shown.map(describe), ...(more > 0 ? [`… and ${more} more`] : [])]);
}
