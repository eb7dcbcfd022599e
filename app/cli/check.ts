import path from "node:path";
import { redactor } from "../../engine/redact.ts";
import { formatDate, formatDuration, inZone } from "../../engine/time.ts";
import { renderDiagnostic } from "../../rdf/diagnostic.ts";
import {
  type BlockPlan,
  filterOf,
  type FilterPlan,
  type Input,
  type Plan,
  type Reference,
  type Template,
} from "../../rdf/plan.ts";
import { loadRules } from "../load.ts";
import { print, say } from "./output.ts";

export async function check(files: string[], params: Record<string, string> | undefined): Promise<void> {
  const { tasks, warnings } = await loadRules(files, params);
  for (const warning of warnings) say(renderDiagnostic(warning));
  const descriptions = await Promise.all(tasks.map(async ({ plan }) => redactor(plan)(await describeTask(plan))));
  await print(descriptions.join("\n"));
}

async function describeTask(plan: Plan): Promise<string> {
  const roots = plan.filters.filter((filter) => filter.path.length === 1);
  return [
    `task ${plan.id} is valid`,
    `schedule: ${await describeSchedule(plan)}`,
    "filters:",
    ...describeBranches(plan, roots, ""),
    ...plan.blocks.filter(({ connection }) => connection).flatMap(describeBlock),
    "",
  ].join("\n");
}

async function describeSchedule({ schedule, timezone }: Plan): Promise<string> {
  if (schedule.kind === "never") return "never runs by itself";
  if (schedule.kind === "every") return `every ${inWords(schedule.intervalMs)}`;
  const zone = timezone ?? "this machine's time";
  const [, minute, hour] = /^(\d+) (\d+) \* \* \*$/.exec(schedule.expression) ?? [];
  if (minute && hour) return `every day at ${hour.padStart(2, "0")}:${minute.padStart(2, "0")} (${zone})`;
  const [{ default: cronstrue }, { nextCronTime }] = await Promise.all([
    import("cronstrue"),
    import("../../engine/schedule.ts"),
  ]);
  const words = cronstrue.toString(schedule.expression, {
    use24HourTimeFormat: true,
    throwExceptionOnParseError: false,
  });
  const next = formatDate(inZone(nextCronTime(schedule.expression, timezone).getTime(), timezone), "yyyy-MM-dd HH:mm");
  return `${words.replace(/^./, (first) => first.toLowerCase())} (${zone}); next on ${next}`;
}

function inWords(ms: number): string {
  const [unit, size] =
    Object.entries({ day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000 }).find(
      ([, each]) => ms % each === 0,
    ) ?? [];
  return !unit || !size ? formatDuration(ms) : ms === size ? unit : `${ms / size} ${unit}s`;
}

function describeBranches(plan: Plan, filters: FilterPlan[], indent: string): string[] {
  return filters.flatMap((filter, index) => {
    const [branch, below] = index === filters.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
    const { page, follow, request, class: plugin } = filter;
    const paging =
      page &&
      { links: "by their links", cursor: "by a cursor", numbers: "by number", dates: "by date", form: "by a form" }[
        page.kind
      ];
    const notes = [
      ...filter.inputs.map(describeInput),
      request.render && "in a browser",
      paging && `further pages ${paging}${page.count ? ` (at most ${page.count})` : ""}`,
      follow && "follows links",
      plugin && `class ${plugin.name}`,
    ];
    const keys = filter.columns.map(({ id, type }) => (type === "text" ? id : `${id} (${type})`));
    return [
      `${indent}${branch}${filter.id}: ${notes.filter(Boolean).join(", ")}`,
      ...(keys.length > 0
        ? [`${indent}${below}${filter.children.length > 0 ? "│" : " "}  keys: ${keys.join(", ")}`]
        : []),
      ...describeBranches(
        plan,
        filter.children.map((id) => filterOf(plan, id)),
        indent + below,
      ),
    ];
  });
}

function describeInput(input: Input): string {
  if (input.kind === "query") return `queries database "${input.database}"`;
  if (input.kind !== "key")
    return `${input.kind === "path" ? "reads the file" : "fetches"} ${describeTemplate(input.template)}`;
  const key = `${input.filter}.${input.key}`;
  return {
    fetch: `fetches ${key}`,
    download: `downloads ${key}`,
    read: `reads the source of ${key}`,
    either: `reads the source of ${key} (fetches it if it is an address)`,
  }[input.use];
}

function describeReference(reference: Reference): string {
  if (reference.kind === "key") return `${reference.filter}.${reference.key}${reference.all ? "[]" : ""}`;
  if (reference.kind !== "now") return reference.kind === "constant" ? reference.value : reference.kind;
  const { offset, format } = reference;
  return `now${offset ? `${offset.amount < 0 ? "" : "+"}${offset.amount}${offset.unit}` : ""}${format ? `:${format}` : ""}`;
}

function describeTemplate(template: Template): string {
  const describePart = (part: Template[number]): string =>
    typeof part === "string"
      ? part
      : part.kind === "constant"
        ? part.value
        : `${part.kind === "page" ? "" : "$"}{${describeReference(part)}}`;
  return template.map(describePart).join("");
}

function describeBlock({
  id,
  connection,
  table,
  sqls,
  class: plugin,
  hashcode,
  hashcodeIsDefault,
  needs,
  for: filter,
}: BlockPlan): string[] {
  const { dialect, location } = connection ?? {};
  const place =
    location === undefined
      ? "data.db in the state folder"
      : dialect === "sqlite"
        ? path.relative(".", location)
        : location.replace(/\?.*/, "");
  const stores = [
    table && `table ${table}`,
    sqls.length > 0 && `${sqls.length} <sql>`,
    plugin && `class ${plugin.name}`,
  ].filter(Boolean);
  if (stores.length === 0) return [`database "${id}": ${place}, only queried`];
  return [
    `database "${id}": ${place}, ${stores.join(", ")}`,
    `  a record is a row of ${filter}${needs.length > 0 ? `, once it has ${needs.map((need) => need.filter).join(", ")}` : ""}`,
    `  hashcode: ${hashcode.map(describeReference).join(", ")}`,
    ...(hashcodeIsDefault
      ? [
          '  (no hashcode is set, so it is every value used: a record in which any changes is a new one. Set hashcode="filter.key")',
        ]
      : []),
  ];
}
