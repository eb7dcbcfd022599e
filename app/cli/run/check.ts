import path from "node:path";
import { secretsOf } from "../../../engine/secrets/secrets.ts";
import { formatDate, formatDuration, inZone } from "../../../engine/time.ts";
import { currentLanguage, translate } from "../../../messages/translate.ts";
import { renderDiagnostic, RuleError } from "../../../rdf/diagnostic.ts";
import {
  type BlockPlan,
  type Connection,
  filterOf,
  type FilterPlan,
  type Input,
  type Plan,
  type Reference,
  type Template,
} from "../../../rdf/plan.ts";
import { describeStep } from "../../../rdf/steps.ts";
import { loadRules } from "../../../services/rules/load.ts";
import { print, printJson, say } from "../output.ts";

const UNITS_MS = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000 };
const PAGING = {
  links: "by their links",
  cursor: "by a cursor",
  numbers: "by number",
  dates: "by date",
  click: "by clicking",
  form: "by a form",
};
const DEFAULT_HASHCODE_NOTE =
  '  (no hashcode is set, so it is every value used: a record in which any changes is a new one. Set hashcode="filter.key")';

interface CheckOptions {
  param?: Record<string, string>;
  json?: boolean;
}

export async function check(files: string[], { param, json }: CheckOptions): Promise<void> {
  const { tasks, warnings } = await loadRules(files, param).catch(async (error: unknown) => {
    if (json && error instanceof RuleError)
      await printJson({ tasks: [], isBroken: true, diagnostics: error.diagnostics });
    throw error;
  });
  if (json) return printJson({ tasks: tasks.map(({ plan }) => plan.id), isBroken: false, diagnostics: warnings });
  for (const warning of warnings) say(renderDiagnostic(warning));
  const descriptions = await Promise.all(
    tasks.map(async ({ plan }) => secretsOf(plan).redact(await describeTask(plan))),
  );
  await print(descriptions.join("\n"));
}

async function describeTask(plan: Plan): Promise<string> {
  const roots = plan.filters.filter((filter) => filter.path.length === 1);
  const head = [
    `task ${plan.id} is valid`,
    `schedule: ${await describeSchedule(plan)}`,
    ...describeWeb(plan),
    "filters:",
  ];
  return [
    ...head.map(translate),
    ...describeBranches(plan, roots, ""),
    ...plan.blocks
      .filter(({ connection }) => connection)
      .flatMap(describeBlock)
      .map(translate),
    "",
  ].join("\n");
}

function describeWeb({ http: { proxies = [], archiveMs }, login }: Plan): string[] {
  const { token, tokenHeader = "Authorization: Bearer" } = login?.api ?? {};
  return [
    token && `login: takes a token from ${token}, and sends it as ${tokenHeader}`,
    proxies.length > 0 && `proxies: ${proxies.map((proxy) => new URL(proxy).host).join(", ")}`,
    archiveMs && `archive: keeps responses for ${inWords(archiveMs).replace(/^(?=\D)/, "one ")}`,
  ].filter((line) => typeof line === "string");
}

async function describeSchedule({ schedule, timezone }: Plan): Promise<string> {
  if (schedule.kind === "never") return "never runs by itself";
  if (schedule.kind === "every") return `every ${inWords(schedule.intervalMs)}`;
  const zone = timezone ?? "this machine's time";
  const [, minute, hour] = /^(\d+) (\d+) \* \* \*$/.exec(schedule.expression) ?? [];
  if (minute && hour) return `every day at ${hour.padStart(2, "0")}:${minute.padStart(2, "0")} (${zone})`;
  const [{ default: cronstrue }, { nextCronTime }] = await Promise.all([
    import("cronstrue/i18n.js"),
    import("../../../engine/due-times.ts"),
  ]);
  const words = cronstrue.toString(schedule.expression, {
    locale: { en: "en", zh: "zh_CN" }[currentLanguage()],
    use24HourTimeFormat: true,
    throwExceptionOnParseError: false,
  });
  const next = formatDate(inZone(nextCronTime(schedule.expression, timezone).getTime(), timezone), "yyyy-MM-dd HH:mm");
  return `${words.replace(/^./, (first) => first.toLowerCase())} (${zone}); next on ${next}`;
}

function inWords(ms: number): string {
  for (const [unit, size] of Object.entries(UNITS_MS)) {
    if (ms % size === 0) return ms === size ? unit : `${ms / size} ${unit}s`;
  }
  return formatDuration(ms);
}

function describeBranches(plan: Plan, filters: FilterPlan[], indent: string): string[] {
  return filters.flatMap((filter, index) => {
    const [branch, below] = index === filters.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
    const { page, follow, request, class: plugin } = filter;
    const notes = [
      ...filter.inputs.map(describeInput),
      request.render && [translate("in a browser"), ...(request.render.steps ?? []).map(describeStep)].join(" "),
      request.render?.capture !== undefined && `reads the responses that match ${request.render.capture}`,
      page && `further pages ${describePaging(page)}${page.count ? ` (at most ${page.count})` : ""}`,
      follow && (follow.topic ? `follows links about ${follow.topic.keywords.join(", ")}` : "follows links"),
      plugin && `class ${plugin.name}`,
    ];
    const keys = filter.columns.map(({ id, type }) => (type === "text" ? id : `${id} (${type})`));
    return [
      `${indent}${branch}${filter.id}: ${notes.flatMap((note) => (note ? translate(note) : [])).join(", ")}`,
      ...(keys.length > 0
        ? [`${indent}${below}${filter.children.length > 0 ? "│" : " "}  ${translate(`keys: ${keys.join(", ")}`)}`]
        : []),
      ...describeBranches(
        plan,
        filter.children.map((id) => filterOf(plan, id)),
        indent + below,
      ),
    ];
  });
}

function describePaging(page: NonNullable<FilterPlan["page"]>): string {
  const select = "pick" in page ? page.pick.select : undefined;
  return select?.kind === "value" ? `by the header ${select.header}` : PAGING[page.kind];
}

function describeInput(input: Input): string {
  if (input.kind === "query") return `queries database "${input.database}"`;
  if (input.kind === "library") return `reads the library ${input.source}`;
  if (input.kind === "text") return `reads the text "${describeTemplate(input.template)}"`;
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
  const describePart = (part: Template[number]): string => {
    if (typeof part === "string") return part;
    if (part.kind === "constant") return part.value;
    return part.kind === "page" ? "{page}" : `\${${describeReference(part)}}`;
  };
  return template.map(describePart).join("");
}

function describePlace({ dialect, location }: Partial<Connection> = {}): string {
  if (location === undefined) return "data.db in the state folder";
  return dialect === "sqlite" ? path.relative(".", location) : location.replace(/\?.*/, "");
}

function describeBlock(block: BlockPlan): string[] {
  const { table, sqls, class: plugin, needs } = block;
  const heading = `database "${block.id}": ${describePlace(block.connection)}`;
  const stores = [
    table && `table ${table}`,
    sqls.length > 0 && `${sqls.length} <sql>`,
    plugin && `class ${plugin.name}`,
  ].filter(Boolean);
  if (stores.length === 0) return [`${heading}, only queried`];
  const waits = needs.length > 0 ? `, once it has ${needs.map(({ filter }) => filter).join(", ")}` : "";
  return [
    `${heading}, ${stores.join(", ")}`,
    `  a record is a row of ${block.for}${waits}`,
    `  hashcode: ${block.hashcode.map(describeReference).join(", ")}`,
    ...(block.hashcodeIsDefault ? [DEFAULT_HASHCODE_NOTE] : []),
  ];
}
