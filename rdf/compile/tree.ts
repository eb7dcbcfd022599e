import toposort from "toposort";
import type { FilterPlan, Input } from "../plan.ts";
import type { Context } from "./context.ts";
import type { LooseFilter } from "./filter.ts";

const MAX_LINE = 500;

/** Gives each filter its place under the deepest one that it refers to. The result has parents before children. */
export function growTree(context: Context, filters: LooseFilter[]): FilterPlan[] {
  const byId = new Map(filters.map((filter) => [filter.plan.id, filter]));
  breakCycles(context, byId);
  const edges = filters.flatMap(({ plan, refersTo }) =>
    [...refersTo.keys()].map((other): [string, string] => [other, plan.id]),
  );
  const sorted = toposort.array([...byId.keys()], edges).flatMap((id) => byId.get(id) ?? []);
  for (const filter of sorted) {
    const referred = [...filter.refersTo.keys()].flatMap((id) => byId.get(id)?.plan ?? []);
    const parent = deepest(referred);
    for (const [id, at] of filter.refersTo) {
      if (parent && !parent.path.includes(id) && referred.every((plan) => context.isPlaced(plan))) {
        const message = `filter "${filter.plan.id}" refers to "${parent.id}" and "${id}", which are on different branches`;
        context.report.error(
          at,
          "two-branches",
          message,
          "refer to one line of ancestors; branches meet in a <database>",
        );
      }
    }
    const revisitMs = filter.element.get("revisit") ?? parent?.revisitMs ?? 0;
    filter.plan.revisitMs = Math.min(revisitMs, Number.MAX_SAFE_INTEGER);
    filter.plan.path = [...(parent?.path ?? []), filter.plan.id];
    for (const input of filter.plan.inputs) settleUse(context, filter, input, byId);
  }
  const plans = filters.map(({ plan }) => plan);
  for (const { id, path } of plans) byId.get(path.at(-2) ?? "")?.plan.children.push(id);
  const withDescendants = (plan: FilterPlan): FilterPlan[] => [
    plan,
    ...plan.children.flatMap((id) => byId.get(id)?.plan ?? []).flatMap(withDescendants),
  ];
  return plans.filter(({ path }) => path.length === 1).flatMap(withDescendants);
}

/** The first of the deepest. */
export function deepest(filters: FilterPlan[]): FilterPlan | undefined {
  return filters.reduce<FilterPlan | undefined>(
    (best, next) => (next.path.length > (best?.path.length ?? 0) ? next : best),
    undefined,
  );
}

/**
 * Reports each cycle with its path, which toposort cannot, and each line of filters that is too long. Cuts them, so that
 * the other checks can go on.
 */
function breakCycles(context: Context, byId: Map<string, LooseFilter>): void {
  const depths = new Map<string, number>();
  const trail: string[] = [];
  const visit = (id: string): number => {
    const refersTo = byId.get(id)?.refersTo;
    let depth = depths.get(id) ?? 1;
    if (depths.has(id) || !refersTo) return depth;
    trail.push(id);
    for (const [other, at] of refersTo) {
      if (trail.includes(other)) {
        const path = [...trail.slice(trail.indexOf(other)), other].join(" → ");
        const hint = "give one of them a start address; <page> and <follow> let a filter read further pages";
        context.report.error(at, "cycle", `the filters form a cycle: ${path}`, hint);
      } else if (trail.length < MAX_LINE && visit(other) < MAX_LINE) {
        depth = Math.max(depth, visit(other) + 1);
        continue;
      } else {
        const message = `more than ${MAX_LINE} filters read one from another`;
        context.report.error(at, "too-deep", message, "<page> and <follow> let one filter read any number of pages");
      }
      refersTo.delete(other);
      context.adrift.add(id);
    }
    trail.pop();
    depths.set(id, depth);
    return depth;
  };
  for (const id of byId.keys()) visit(id);
}

function settleUse(
  context: Context,
  { plan, element }: LooseFilter,
  input: Input,
  byId: Map<string, LooseFilter>,
): void {
  if (input.kind === "key") {
    const column = byId.get(input.filter)?.plan.columns.find(({ id }) => id === input.key);
    if (input.key === "_url" || column?.type === "url") input.use = "fetch";
    else if (column?.type === "file") input.use = "download";
    else if (column && !column.untyped) input.use = "read";
  }
  const fetchesNothing =
    input.kind === "query" ||
    input.kind === "text" ||
    (input.kind === "library" && input.source.startsWith("keywords:")) ||
    (input.kind === "key" && (input.use === "read" || input.use === "download"));
  const needsPages = element.child("page") ?? element.child("follow");
  if (fetchesNothing && needsPages)
    context.report.error(
      needsPages.at,
      "conflict",
      `filter "${plan.id}" fetches no pages to go on from`,
      'its input must be an address, or a key of type="url"',
    );
}
