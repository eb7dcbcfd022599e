import { closest, suggest } from "../diagnostic.ts";
import { LIBRARY_NAME, LIBRARY_NAME_HINT, LIBRARY_SOURCE } from "../libraries.ts";
import { type Dialect, hasReference, type Input, keysIn, type Template } from "../plan.ts";
import type { Given, RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import type { Context } from "./context.ts";
import { type Allowed, compileReference, compileSql, compileTemplate } from "./references.ts";

export function compileInputs(
  context: Context,
  element: RuleElement<typeof schema.filter>,
  databases: Map<string, Dialect>,
  allowed: Allowed,
): Input[] {
  const query = element.given("query");
  if (!query) {
    if (!element.has("in") && !element.has("query"))
      context.report.error(
        element.at,
        "missing-setting",
        "<filter> has no input",
        'add in="https://…", in="filter.key" or query="select …"',
      );
    if (element.has("database"))
      context.report.error(element.where("database"), "conflict", "database goes with a query", 'add query="select …"');
    return element.each("in").flatMap((given) => compileInput(context, given, allowed) ?? []);
  }
  if (element.has("in"))
    context.report.error(query.at, "conflict", "a filter has either in or query", "keep one of them");
  const ids = [...databases.keys()];
  const database = element.get("database") ?? ids[0] ?? "";
  if (!databases.has(database))
    context.report.error(
      element.where("database"),
      "unknown-database",
      `there is no database "${database}"`,
      suggest(database, ids, "the databases are"),
    );
  else if (!element.has("database") && ids.length > 1)
    context.report.error(
      query.at,
      "missing-setting",
      "the task has several databases",
      `add database="…", one of: ${ids.join(", ")}`,
    );
  const statements = compileSql(context, query, databases.get(database) ?? "sqlite", { onKey: allowed.onKey });
  return [{ kind: "query", database, statements }];
}

/** Whether an `in` is written as a reference to a filter's key. */
export function readsAKey(context: Context, text: string): boolean {
  const filter = /^(?:\$\{\s*)?([^.\s/\\]+)\.[^.\s/\\{}]+\s*\}?$/.exec(text)?.[1];
  return filter !== undefined && context.keysOf.has(filter);
}

function compileInput(context: Context, given: Given<string>, allowed: Allowed): Input | undefined {
  if (given.value.startsWith("text:")) {
    const text = { ...given, value: given.value.slice("text:".length).trim() };
    return { kind: "text", template: compileTemplate(context, text, { onKey: allowed.onKey }) };
  }
  if (LIBRARY_SOURCE.test(given.value)) return compileLibrary(context, given);
  // A file beside the rule may well be named after the filter that reads it: <filter id="seeds" in="seeds.csv">.
  const [filterName = "", keyName = ""] = given.value.split(".");
  const isFile = context.keysOf.get(filterName)?.includes(keyName) === false && context.host.pathExists(given.value);
  if (isFile || !readsAKey(context, given.value)) return compileLocation(context, given, allowed);
  const reference = compileReference(context, given.value.replace(/^\$\{|\}$/g, "").trim(), given.at, allowed);
  if (reference?.kind !== "key") return undefined;
  return { kind: "key", filter: reference.filter, key: reference.key, use: "either" };
}

function compileLibrary(context: Context, { value, at }: Given<string>): Input | undefined {
  const source = context.substitute(value, at);
  if (source === undefined) return undefined;
  if (LIBRARY_NAME.test(source.replace(LIBRARY_SOURCE, ""))) return { kind: "library", source };
  context.report.error(at, "bad-value", `"${value}" names no library`, LIBRARY_NAME_HINT);
  return undefined;
}

/** A web address or a local path. */
function compileLocation(context: Context, given: Given<string>, allowed: Allowed): Input | undefined {
  const { report, host } = context;
  const refuse = (code: string, message: string, hint: string): undefined =>
    void report.error(given.at, code, message, hint);
  const errorsBefore = report.errorCount;
  const template = compileTemplate(context, given, allowed);
  // A parameter without a value was reported where it is declared.
  if (report.errorCount > errorsBefore || context.substitute(given.value, given.at) === undefined) return undefined;
  const sample = sampleOf(template);
  if (/^https?:\/\//i.test(sample)) {
    if (URL.canParse(sample)) return { kind: "address", template };
    return refuse("bad-address", "this is not a valid address", "write it as a browser shows it: https://host/path");
  }
  if (keysIn(template.slice(0, 1)).length > 0) return { kind: "address", template };
  if (keysIn(template).length > 0)
    return refuse("bad-address", "scraped values cannot name a local file", "begin the address with https://");
  if (/^(?!file:)[a-z][\w+.-]+:\/\//i.test(sample))
    return refuse("bad-address", "only web addresses and local files can be read", "begin the address with https://");
  if (hasReference(template, "page") || hasReference(template, "now") || host.pathExists(sample))
    return { kind: "path", template };
  const [, filterName = "", keyName] = /^([^./\\]+)\.([^./\\]+)$/.exec(given.value) ?? [];
  const guess = keyName && closest(filterName, context.filterIds);
  const hint = guess
    ? `did you mean "${guess}.${keyName}"?`
    : "write filter.key, a path relative to the rule file, or an address that starts with https://";
  return refuse("unknown-input", `"${given.value}" is neither a filter's key nor a file that exists`, hint);
}

/** The template with a stand-in for each value that only the run will know. One right after a port begins the path. */
function sampleOf(template: Template): string {
  return template.reduce<string>((text, part) => {
    if (typeof part === "string") return text + part;
    if (part.kind === "constant") return text + part.value;
    return text + (/^https?:\/\/[^/?#]*(:\d+|\]|\.\d+)$/i.test(text) ? "/" : "1");
  }, "");
}
