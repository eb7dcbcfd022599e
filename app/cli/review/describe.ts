import { asText } from "../../../engine/values.ts";
import { translate } from "../../../messages/translate.ts";
import type { Field, LogEntry, Relative, ReviewDetail, ReviewItem } from "../../../services/review/types.ts";
import { clip, lines, messages, table } from "../output.ts";

const TITLE_WIDTH = 60;

const shorten = (text: string): string => clip(text, TITLE_WIDTH);
const section = (heading: string, rows: string[][]): string =>
  rows.length > 0 ? `\n${translate(heading)}\n${table(rows.map((row) => ["", ...row]))}` : "";

const listOf = (notes: (string | false | null)[]): string =>
  notes.flatMap((note) => (note ? translate(note) : [])).join(", ");

function notesOn({ status, presence, reason, isEdited, hasDuplicates, problem }: ReviewItem): string {
  const isLive = presence !== "absent" && status !== "published" && "still published";
  const notes = [
    reason !== "new" && reason,
    isEdited && "edited",
    hasDuplicates && "duplicate",
    problem && "problem",
    isLive,
  ];
  return listOf(notes);
}

export function describeItems(items: ReviewItem[]): string {
  const rows = items.map((item) => [`${item.id}@${item.version}`, item.task, shorten(item.title), notesOn(item)]);
  return table([["id", "task", "title", "notes"].map(translate), ...rows]);
}

export function describeRelatives(heading: string, relatives: Relative[]): string {
  return section(
    heading,
    relatives.map(({ ref, task, status, title }) => [ref, task, translate(status), shorten(title)]),
  );
}

export function describeLog(entries: LogEntry[]): string {
  return table(
    entries.map(({ at, record, by, action, detail }) => [at, String(record), by, translate(action), detail]),
  );
}

export function describeRecord(record: ReviewDetail): string {
  const { id, version, status, task, run, url, problem } = record;
  const duplicates = record.duplicates.map((each) => {
    const likeness = each.isExact ? "same hashcode" : `${Math.round(each.similarity * 100)}% alike`;
    return [each.ref, each.task, translate(each.status), translate(likeness), shorten(each.title)];
  });
  return [
    messages([`record ${id}@${version} of task ${task}, run ${run}: ${listOf([status, notesOn(record)])}`]),
    lines([url, ...(problem === null ? [] : [translate(`problem: ${problem}`)]), ""]),
    ...record.fields.map(describeField),
    describeRelatives("linked", record.links),
    section("duplicates", duplicates),
    section(
      "to download",
      record.downloads.map((address) => [address]),
    ),
    section(
      "links in the content",
      record.outlinks.map((link) => [link.url, shorten(link.text)]),
    ),
  ].join("");
}

function describeField({ name, value, original, isEdited, isChanged, blocks }: Field): string {
  const notes = listOf([isEdited && "edited", isChanged && "changed on the site"]);
  const label = `${name}${notes && ` (${notes})`}:`;
  const numbered = blocks.map(({ text, html = "" }, index) => `  ${index + 1}  ${(text || html).replace(/\s+/g, " ")}`);
  const sites = isEdited && isChanged ? [`  ${translate("the site now has:")} ${asText(original)}`] : [];
  return lines([...(blocks.length > 0 ? [label, ...numbered] : [`${label} ${asText(value)}`]), ...sites]);
}
