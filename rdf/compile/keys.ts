import type { ClassInfo } from "../host.ts";
import { DATE_TYPES, isDateType, NUMBER_TYPES } from "../key-types.ts";
import type { KeyPlan, KeyType, Markers, RowsPlan, Selector, Steps, Template } from "../plan.ts";
import type { Given, RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import type { Context } from "./context.ts";
import { compileExpression, type Row } from "./expression.ts";
import { type Allowed, checkHeaderName, compileTemplate } from "./references.ts";

/** Joined, they would be text that their column cannot hold. */
const CANNOT_BE_JOINED: KeyType[] = ["integer", "decimal", "boolean", "json", "day", "datetime"];

interface HasSelectors {
  given(name: "css" | "xpath" | "json"): Given<string> | undefined;
}

export function compileSelector(context: Context, element: HasSelectors): Selector | undefined {
  const [css, xpath, json] = [element.given("css"), element.given("xpath"), element.given("json")];
  const second = [css, xpath, json].filter((given) => given !== undefined)[1];
  if (second)
    context.report.error(
      second.at,
      "conflict",
      "only one of css, xpath and json can select",
      "keep one, or put the other in an <or>",
    );
  if (css) {
    const suffix = /@([^\s@"'\])]+)$/.exec(css.value);
    const [selector, attribute] = [css.value.slice(0, suffix?.index).trimEnd(), suffix?.[1]];
    if (selector) context.checkSyntax("css", { value: selector, at: css.at });
    return { kind: "css", selector, attribute };
  }
  context.checkSyntax("xpath", xpath);
  context.checkSyntax("json", json);
  if (xpath) return { kind: "xpath", expression: xpath.value };
  return json && { kind: "json", path: json.value };
}

/** `rival` is whatever else the element takes its value from. */
export function compileHeader(context: Context, header: Given<string> | undefined, rival: unknown): Steps["select"] {
  if (!header) return undefined;
  checkHeaderName(context, header);
  if (rival)
    context.report.error(
      header.at,
      "conflict",
      "a header is read without a selector, value or expr",
      "keep one of them",
    );
  if (/^set-cookie$/i.test(header.value))
    context.report.error(
      header.at,
      "bad-value",
      "cookies are secrets, and cannot be read",
      "they are sent back by themselves",
    );
  return { kind: "value", template: [], header: header.value.toLowerCase() };
}

export function markersOf(start: string | undefined, end: string | undefined): Markers | undefined {
  return start === undefined && end === undefined ? undefined : { start, end };
}

export function compileRows(context: Context, element: RuleElement<typeof schema.rows>): RowsPlan {
  const select = compileSelector(context, element);
  const csv = element.get("csv") ?? false;
  const ways = ["css", "xpath", "json", "regex", "start", "end", "csv", "table"] as const;
  if (!ways.some((name) => element.has(name)))
    context.report.error(
      element.at,
      "missing-setting",
      "<rows> does not say what a row is",
      `add one of: ${ways.join(", ")}`,
    );
  if (csv && (select || element.has("regex")))
    context.report.error(
      element.where("csv"),
      "conflict",
      "CSV rows take no selector or regex",
      'read columns with <key json="$.column"/>',
    );
  const [table, sheet] = [element.given("table"), element.given("sheet")];
  if (table && (select || csv || element.has("regex")))
    context.report.error(table.at, "conflict", "table takes no other selector, regex or csv", "keep one of them");
  if (sheet && !csv) context.report.error(sheet.at, "conflict", "sheet applies only to a workbook", 'add csv="true"');
  context.checkSyntax("css", table);
  return {
    select: table ? { kind: "css", selector: table.value } : select,
    cut: markersOf(element.get("start"), element.get("end")),
    regex: element.get("regex"),
    csv,
    sheet: sheet?.value,
    table: table && true,
  };
}

function compileSteps(context: Context, element: RuleElement<typeof schema.or>, allowed: Allowed, row: Row): Steps {
  const selector = compileSelector(context, element);
  const expr = element.given("expr");
  const header = element.given("header");
  const hasOtherStep = selector ?? expr ?? header ?? element.get("start") ?? element.get("end") ?? element.get("regex");
  // An empty <value/> beside another step is a blank in a form; alone it is a constant.
  const value = element.get("value") === "" && hasOtherStep ? undefined : element.given("value");
  if (selector && value)
    context.report.error(
      value.at,
      "conflict",
      "a key has either a selector or a value",
      'use default="…" for a fallback',
    );
  if (expr && (selector ?? value))
    context.report.error(
      expr.at,
      "conflict",
      "a key with an expr has no selector or value",
      "read that into an earlier key, and name it in the expr",
    );
  const fromHeader = compileHeader(context, header, selector ?? value ?? expr);
  const given = expr ? compileExpression(context, expr, row, allowed) : (selector ?? fromHeader);
  return {
    select: value ? { kind: "value", template: compileTemplate(context, value, allowed) } : given,
    cut: markersOf(element.get("start"), element.get("end")),
    regex: element.get("regex"),
    replace: element
      .children("replace")
      .map((step) => ({ regex: step.get("regex") ?? "", with: step.get("with") ?? "" })),
  };
}

export function namesALink(id: string): boolean {
  return /(^|[^a-z])(url|link|href)$/i.test(id) || /(Url|Link|Href|[a-z](URL|LINK|HREF))$/.test(id);
}

function readsALink({ select, cut, regex }: Steps): boolean {
  // A step after the attribute takes a part of the address, such as an id.
  if (regex !== undefined) return false;
  if (cut) return /(^|[\s)"'-])(href|src)\s*=\s*["']?$/i.test(cut.start ?? "");
  if (select?.kind === "css") return /^(href|src)$/i.test(select.attribute ?? "");
  return select?.kind === "xpath" && /@(href|src)\s*$/i.test(select.expression);
}

/** Arithmetic gives a number and a comparison a boolean, unless another step makes text of it. */
function typeComputedBy([{ select, cut, regex, replace } = { replace: [] }, other]: Steps[]): KeyType | undefined {
  const isAlone = !other && !cut && regex === undefined && replace.length === 0;
  return isAlone && select?.kind === "value" ? select.expression?.type : undefined;
}

export function compileKey(
  context: Context,
  element: RuleElement<typeof schema.key>,
  allowed: Allowed,
  classInfo: ClassInfo | undefined,
  row: Row,
): KeyPlan {
  const id = element.get("id") ?? "";
  const own = compileSteps(context, element, allowed, row);
  const fallbacks = element.children("or").map((or) => compileSteps(context, or, allowed, row));
  const refinesClass = !own.select && Boolean(classInfo?.keys.includes(id));
  const onlyFallbacks = !own.select && !own.cut && own.regex === undefined && !refinesClass && fallbacks.length > 0;
  const attempts = onlyFallbacks
    ? fallbacks.map((steps) => ({ ...steps, replace: [...steps.replace, ...own.replace] }))
    : [own, ...fallbacks];
  const assets = element.get("assets") ?? false;
  const isLink = namesALink(id) || readsALink(attempts[0] ?? own);
  const computed = element.has("join") ? undefined : typeComputedBy(attempts);
  const assumed = (refinesClass ? classInfo?.types[id] : computed) ?? (assets ? "html" : isLink ? "url" : undefined);
  const type: KeyType = element.get("type") ?? assumed ?? "text";

  const needsType = (name: "assets" | "format" | "decimal" | "min" | "max", ...kinds: (readonly KeyType[])[]): void => {
    const refusedType = element.has("type") && !element.get("type");
    if (element.get(name) && !kinds.flat().includes(type) && !refusedType)
      context.report.error(
        element.where(name),
        "conflict",
        `${name} does not apply to a key of type ${type}`,
        `add type="${kinds.map(([usual]) => usual).join('" or type="')}"`,
      );
  };
  needsType("assets", ["html"]);
  needsType("format", DATE_TYPES);
  needsType("decimal", NUMBER_TYPES);
  needsType("min", NUMBER_TYPES, DATE_TYPES);
  needsType("max", NUMBER_TYPES, DATE_TYPES);
  context.checkSyntax("css", element.given("remove"));
  context.checkSyntax("written-date-format", element.given("format"));

  const template = (name: "default" | "min" | "max"): Template | undefined => {
    const given = element.given(name);
    if (given && name !== "default" && !element.has("format")) checkBound(context, name, given, type);
    return given && compileTemplate(context, given, allowed);
  };
  const join = element.get("join");
  if (join !== undefined && CANNOT_BE_JOINED.includes(type))
    context.report.error(
      element.where("join"),
      "conflict",
      `values of type ${type} cannot be joined`,
      'use all="true" for a list, or leave out type',
    );
  if (join !== undefined && type === "file")
    context.report.error(
      element.where("join"),
      "conflict",
      "files cannot be joined",
      'use all="true" for a list of files',
    );
  return {
    id,
    type,
    untyped: !element.has("type") && assumed === undefined,
    array: join === undefined && (element.get("all") ?? false),
    assets,
    attempts,
    refinesClass,
    join,
    default: template("default"),
    remove: element.get("remove"),
    required: element.get("required") ?? false,
    keep: element.get("keep"),
    drop: element.get("drop"),
    min: template("min"),
    max: template("max"),
    format: element.get("format"),
    decimal: element.get("decimal"),
  };
}

function checkBound(context: Context, name: string, { value, at }: Given<string>, type: KeyType): void {
  // A date either begins with its year or has words in it. 03/04/2026 could be either of two.
  const isReadable = value.includes("${") || (isDateType(type) ? /^\d{4}|\p{L}/u : /\d/).test(value);
  const hint = isDateType(type) ? "write a date such as 2026-03-01, or ${now-7d}" : "write a number such as 1234.5";
  if (!isReadable) context.report.error(at, "bad-value", `"${value}" is not a valid ${name}`, hint);
}
