import path from "node:path";
import { AUTOTIME_HINT, parseAutotime } from "../autotime.ts";
import type { Report } from "../diagnostic.ts";
import type { RuleHost } from "../host.ts";
import type { BlockPlan, Plan, Schedule } from "../plan.ts";
import { RuleElement } from "../read.ts";
import { hasOtherScheme, isS3Address, parseS3Address, S3_HINT } from "../s3-address.ts";
import * as schema from "../schema.ts";
import { markSecrets } from "../secrets/mark.ts";
import type { XmlElement } from "../xml.ts";
import { compileRunAlerts } from "./alerts.ts";
import { type BlockSource, compileBlock, outputBlock } from "./blocks.ts";
import { flatColumns } from "./columns.ts";
import { compileConnection } from "./connection.ts";
import { Context } from "./context.ts";
import { compileFilter, type FilterSource } from "./filter.ts";
import { readsAKey } from "./inputs.ts";
import { growTree } from "./tree.ts";
import { compileHttp, compileLogin } from "./web.ts";

type TaskElement = RuleElement<typeof schema.task>;
const RESERVED_IDS = ["param", "env", "now"];

/** Compiles one `<task>`. The plan is only meaningful if no error was reported. */
export async function compileTask(
  xml: XmlElement,
  report: Report,
  host: RuleHost,
): Promise<{ plan?: Plan; params: string[] }> {
  const context = new Context(report, host);
  // Parameters come first, since any other setting may use them.
  readParams(context, xml);
  const element = new RuleElement(
    { ...xml, children: xml.children.filter(({ name }) => name !== "param") },
    schema.task,
    report,
    context.substitute,
  );
  const id = element.get("id") ?? "";
  const sources = await declareFilters(context, element);
  const blockSources = declareBlocks(context, element, id);
  const dialects = new Map(blockSources.map((block) => [block.id, block.connection.dialect]));
  const loose = sources.map((source) => compileFilter(context, source, dialects));
  const filters = growTree(context, loose);
  const tree = { taskId: id, filters: loose.map(({ plan }) => plan), columns: flatColumns(filters) };
  const blocks: BlockPlan[] = [];
  for (const source of filters.length > 0 ? blockSources : [])
    blocks.push(await compileBlock(context, tree, source, blocks.length === 0));

  const loginElement = element.child("login");
  const login = loginElement && compileLogin(context, loginElement);
  const http = compileHttp(context, element.child("http"), filters, login);
  const schedule = compileSchedule(context, element);
  const files = compileFiles(context, element);
  const alerts = compileRunAlerts(context, element.children("alert"));
  await context.finishChecks();
  const params = [...context.params.keys()];
  if (!blocks[0]) return { params };

  const output = outputBlock(tree, blocks[0]);
  const plan: Omit<Plan, "secrets"> = {
    id,
    directory: host.directory,
    schedule,
    timezone: element.get("timezone"),
    files,
    onDrift: element.get("ondrift") ?? "warn",
    http,
    login,
    alerts,
    filters,
    columns: tree.columns,
    blocks: blocks.includes(output) ? blocks : [...blocks, output],
    output: output.id,
  };
  const secrets = markSecrets(plan, context.env);
  for (const { place, label, filter, origins, hosts } of secrets)
    if (place === "header" && filter === undefined && origins.length === 0 && !hosts)
      report.warn(
        element.child("http")?.at ?? element.at,
        "unsent-header",
        `the header ${label} holds a secret, and the rule names no site to send it to`,
        'add hosts="…" to the <header>',
      );
  return { plan: { ...plan, secrets }, params };
}

function readParams(context: Context, task: XmlElement): void {
  const { report, host, params } = context;
  const taken = new Set<string>();
  for (const xml of task.children.filter(({ name }) => name === "param")) {
    const element = new RuleElement(xml, schema.param, report, context.substitute);
    const [id, fallback] = [element.get("id"), element.given("default")];
    if (!id || !context.claimName(taken, id, element.where("id"), "parameter")) continue;
    if (Object.hasOwn(host.params, id)) params.set(id, host.params[id]);
    else {
      if (!fallback)
        report.error(
          element.where("id"),
          "unset-param",
          `parameter "${id}" has no value`,
          `pass --param ${id}=…, or add default="…"`,
        );
      else context.defaults.set(id, fallback);
      params.set(id, fallback && context.substitute(fallback.value, fallback.at));
    }
  }
}

/** Learns every filter's keys, so that references can be checked whatever order the filters stand in. */
async function declareFilters(context: Context, task: TaskElement): Promise<FilterSource[]> {
  const { report } = context;
  const sources: FilterSource[] = [];
  const taken = new Set<string>();
  for (const element of task.children("filter")) {
    const written = element.get("id");
    if (written && RESERVED_IDS.includes(written))
      report.error(
        element.where("id"),
        "reserved-id",
        `"${written}" already has a meaning in references`,
        "choose another id",
      );
    // A filter without a usable id is still checked, under one that nothing can refer to.
    const id =
      written && context.claimName(taken, written, element.where("id"), "filter") ? written : `#${sources.length + 1}`;
    const className = element.given("class");
    const plugin = className && (await context.loadClass(className, "FilterThread", element.children("option")));
    const keys = [...(plugin?.info.keys ?? []), ...element.children("key").flatMap((key) => key.get("id") ?? [])];
    context.keysOf.set(id, element.has("class") && !plugin ? undefined : [...new Set(keys)]);
    const declared = element.children("key").map((key) => [key.get("id"), key.get("type")]);
    for (const [key, type] of [...Object.entries(plugin?.info.types ?? {}), ...declared])
      if (type === "json") context.jsonKeys.add(`${id}.${key}`);
    sources.push({ id, element, page: element.child("page"), class: plugin });
  }
  if (sources.length === 0)
    report.error(task.at, "missing-setting", "the task has no filters", 'add <filter id="…" in="https://…">');

  const page = task.child("page");
  if (page) {
    const isStart = (text: string): boolean =>
      !readsAKey(context, text) && !/^(text|keywords):/.test(text) && !/\$\{(?!\s*(param\.|env\.|now|\$))/.test(text);
    const owner = sources.find(({ element }) => element.each("in").some(({ value }) => isStart(value)));
    if (owner && !owner.page) owner.page = page;
    else
      report.error(
        page.at,
        "conflict",
        owner ? `filter "${owner.id}" already has a <page>` : "no filter has a start address",
        "move this <page> into its filter",
      );
  }
  return sources;
}

function declareBlocks(context: Context, task: TaskElement, taskId: string): BlockSource[] {
  const taken = new Set<string>();
  const blocks = task.children("database").map((element, index): BlockSource => {
    const table = element.get("table");
    // The same table in two databases is a mirror, and each keeps its own hashcodes.
    const id = element.get("id") ?? (table && !taken.has(table) ? table : String(index + 1));
    context.claimName(taken, id, element.where("id"), "database");
    return { id, element, connection: compileConnection(context, element) };
  });
  return blocks.length > 0 ? blocks : [{ id: taskId, connection: { dialect: "sqlite" } }];
}

function compileFiles({ report, host }: Context, task: TaskElement): string | undefined {
  const given = task.given("files");
  if (!given) return undefined;
  if (!isS3Address(given.value) && !hasOtherScheme(given.value)) return path.resolve(host.directory, given.value);
  const prefix = given.value.replace(/\/$/, "");
  if (!parseS3Address(prefix))
    report.error(
      given.at,
      "bad-value",
      `"${given.value}" is no folder and no place in S3`,
      `name a folder, or ${S3_HINT}`,
    );
  return prefix;
}

function compileSchedule(context: Context, task: TaskElement): Schedule {
  const given = task.given("autotime");
  const schedule = parseAutotime(given?.value ?? "-1");
  if (given && !schedule)
    context.report.error(given.at, "bad-value", `"${given.value}" is not a valid autotime`, AUTOTIME_HINT);
  if (given && schedule?.kind === "cron" && !/^[\d:：]+$/.test(given.value)) context.checkSyntax("cron", given);
  return schedule ?? { kind: "never" };
}
