import { suggest } from "../diagnostic.ts";
import type { AlertPlan, FlatColumn, KeyReference } from "../plan.ts";
import type { Given, RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import type { Context } from "./context.ts";
import { type Allowed, compileHeaders, compileTemplate } from "./references.ts";
import { writtenAddress } from "./web.ts";

type Element = RuleElement<typeof schema.alert>;

const OF_RECORDS = ["new", "changed", "missing"] as const;
const OF_RUNS = ["failure", "drift"] as const;
/** What `${run.…}` can name. */
const RUN_FIELDS = ["task", "id", "change", "message"];

/** For a `<database>`. `onKey` is told of each key that an alert reads. */
export function compileRecordAlerts(
  context: Context,
  elements: Element[],
  { columns, hasHashcode }: { columns: FlatColumn[]; hasHashcode: boolean },
  onKey: (reference: KeyReference) => void,
): AlertPlan[] | undefined {
  const alerts = elements.map((element) => {
    const when = element.given("when");
    const names = when ? checkCondition(context, when, columns, onKey) : [];
    // A missing record still has its last values, for which a condition such as `price < 10` would hold.
    const usual = !when || names.includes("change") ? OF_RECORDS : OF_RECORDS.slice(0, 2);
    const alert = compileAlert(context, element, OF_RECORDS, usual, { lists: true, old: true, onKey });
    const needsChanges = names.includes("old") || alert.on.every((event) => event === "changed");
    if (needsChanges && !hasHashcode)
      context.report.error(
        when?.at ?? element.at,
        "conflict",
        "without a hashcode, a record whose values change is a new one, so this alert would never be sent",
        'name the keys that identify a record with hashcode="…" on the <database>',
      );
    return { ...alert, when: when?.value };
  });
  return alerts.length > 0 ? alerts : undefined;
}

/** For a `<task>`. */
export function compileRunAlerts(context: Context, elements: Element[]): AlertPlan[] | undefined {
  const alerts = elements.map((element) => {
    if (element.has("when"))
      context.report.error(
        element.where("when"),
        "conflict",
        "a condition is about records",
        "move this <alert> into a <database>",
      );
    return compileAlert(context, element, OF_RUNS, ["failure"], {});
  });
  return alerts.length > 0 ? alerts : undefined;
}

function compileAlert(
  context: Context,
  element: Element,
  possible: readonly AlertPlan["on"][number][],
  usual: readonly AlertPlan["on"][number][],
  keys: Allowed,
): AlertPlan {
  const { report } = context;
  const allowed = { ...keys, results: new Set(context.keysOf.has("run") ? [] : ["run"]) };
  const [given, address, text] = [element.given("on"), element.given("url"), element.given("body")];
  const on = given?.value
    .toLowerCase()
    .split(/[\s,，|]+/)
    .filter(Boolean)
    .flatMap((word) => {
      const event = possible.find((each) => each === word);
      if (!event)
        report.error(
          report.narrow(given.at, word),
          "bad-value",
          `an alert in this place cannot be sent on "${word}"`,
          suggest(word, [...possible], "write"),
        );
      return event ?? [];
    });
  const url = address ? compileTemplate(context, address, allowed) : [];
  const isUnset = url.some((part) => typeof part !== "string" && part.kind === "constant" && part.value === "");
  if (address && !isUnset && !writtenAddress(url))
    report.error(
      address.at,
      "bad-address",
      "an alert needs a web address whose host the rule names",
      "write https://host/path, or ${env.NAME}",
    );
  const body = text && compileTemplate(context, text, allowed);
  for (const part of [...url, ...(body ?? [])])
    if (typeof part !== "string" && part.kind === "result" && !RUN_FIELDS.includes(part.column))
      report.error(
        element.at,
        "bad-reference",
        `a run has no "${part.column}"`,
        suggest(part.column, RUN_FIELDS, "it has"),
      );
  return { on: on ?? [...usual], url, body, headers: compileHeaders(context, element.children("header")) };
}

/** Gives the first name of each path that the condition reads. */
function checkCondition(
  context: Context,
  { value, at }: Given<string>,
  columns: FlatColumn[],
  onKey: (reference: KeyReference) => void,
): string[] {
  const { report } = context;
  let paths: string[][];
  try {
    ({ paths } = context.host.describeExpression(value));
  } catch (error) {
    report.error(
      at,
      "bad-expr",
      `"${value}" is not valid: ${(error as Error).message}`,
      "write a JSONata expression, such as price < old.price",
    );
    return [];
  }
  for (const path of paths) {
    const [first = "", second] = path[0] === "old" ? path.slice(1) : path;
    const column =
      columns.find(({ name }) => name === first) ?? columns.find(({ filter, id }) => filter === first && id === second);
    if (column) onKey({ kind: "key", filter: column.filter, key: column.id, all: false });
    else if (first !== "" && path[0] !== "change") {
      const name = context.keysOf.has(first) && second ? `${first}.${second}` : first;
      report.error(
        report.narrow(at, first),
        "unknown-key",
        `a record has no key "${name}"`,
        suggest(
          name,
          columns.map((each) => each.name),
          "its keys are",
        ),
      );
    }
  }
  return paths.map(([first = ""]) => first);
}
