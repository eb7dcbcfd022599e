// From an element that was clicked to a `<rows>` or a `<key>` in the rule.
import type { Element, ParentNode } from "domhandler";
import { ConflictError, NotFoundError, UsageError } from "../../engine/errors.ts";
import { descendantsOf, isElement, type SourceElement } from "../../filters/html/nodes.ts";
import { textOfNode } from "../../filters/html/text.ts";
import type { Piece } from "../../filters/keys/piece.ts";
import { divideIntoRows } from "../../filters/keys/rows.ts";
import type { FilterPlan, Plan } from "../../rdf/plan.ts";
import { fieldOf } from "../init/html-fields.ts";
import { freeId, keyFrom, nameOf } from "../init/keys.ts";
import { addElement, changeSettings, type Settings } from "../rule-text/edits.ts";
import type { RuleText } from "../rule-text/rule-text.ts";
import { firstMatch, keyAcrossRows, selectorFor } from "../selectors/keys.ts";
import { rowSetsAround } from "../selectors/row-sets.ts";
import { rowsSelector } from "../selectors/rows.ts";
import { ancestorsOf, rootOf } from "../selectors/tree.ts";
import type { Workpiece } from "./inputs.ts";
import { pickStep } from "./pick-step.ts";
import type { Choice, Picked } from "./report.ts";

const OTHER_STEPS: Settings = { xpath: null, json: null, start: null, end: null, regex: null };

export function pick(rule: RuleText, plan: Plan, filter: FilterPlan, workpiece: Workpiece, choice: Choice): Picked {
  const { piece } = workpiece.page;
  const clicked = descendantsOf(piece.anchor.node)[choice.element];
  if (!clicked)
    throw new NotFoundError("unknown-element", `the page has no element ${choice.element}; load the page again`);
  const inputs = workpiece.inputsOf(filter);
  const address = { task: plan.id, filter: filter.id };
  if (choice.as === "step") return pickStep(rule, address, filter, clicked, choice.step ?? { action: "click" });
  const holding = plan.filters.find(({ columns }) => columns.some(({ id }) => id === choice.key));
  if (choice.isNew && holding)
    throw new ConflictError(
      "key-exists",
      `filter "${holding.id}" has a key "${choice.key}" already; choose another name`,
    );
  if (choice.as === "rows") {
    const css = pickRows(twinIn(inputs, clicked, piece)?.element, filter);
    const part = { ...address, part: "rows" };
    const edited = filter.rows
      ? changeSettings(rule, part, { css, ...OTHER_STEPS, csv: null, sheet: null, table: null })
      : addElement(rule, address, "rows", { css });
    return { css, text: edited.text };
  }

  const attribute =
    choice.attribute ?? defaultAttribute(clicked, filter.keys.find(({ id }) => id === choice.key)?.type);
  const holder =
    attribute === undefined
      ? clicked
      : [clicked, ...descendantsOf(clicked), ...ancestorsOf(clicked)].find(({ attribs }) => attribute in attribs);
  if (!holder)
    throw new UsageError(
      "no-attribute",
      `neither that element nor one around or in it has the attribute "${attribute}"`,
    );
  const contexts = inputs.flatMap((input) => divideIntoRows(filter, input)).map((context) => context.piece);
  const selector = pickKey(holder, contexts, piece);
  if (selector === undefined)
    throw new UsageError("outside-rows", `that element is in no row of filter "${filter.id}"; pick the rows first`);
  const css = attribute === undefined ? selector : `${selector}@${attribute}`;
  const { id, settings } = describeKey(selector, attribute, contexts, plan, choice.key);
  const edited = filter.keys.some((key) => key.id === id)
    ? changeSettings(rule, { ...address, part: "key", key: id }, { css: css || null, ...OTHER_STEPS, value: null })
    : addElement(rule, address, "key", { id, ...(css ? { css } : {}), ...settings });
  return { id, css, type: filter.keys.find((key) => key.id === id)?.type ?? settings.type, text: edited.text };
}

function defaultAttribute(element: Element, type: string | undefined): string | undefined {
  if (element.name === "img") return ["data-src", "data-original"].find((name) => element.attribs[name]) ?? "src";
  const isLinked = [element, ...descendantsOf(element), ...ancestorsOf(element)].some(({ attribs }) => attribs.href);
  return isLinked && (type === "url" || type === "file" || !textOfNode(element)) ? "href" : undefined;
}

/** A piece that was cut from the page has a tree of its own, in which the element is found again by its source. */
function twinIn(pieces: Piece[], element: Element, page: Piece): { element: Element; root: ParentNode } | undefined {
  const { tree } = page.anchor;
  if (pieces.some(({ anchor }) => anchor.tree === tree)) return { element, root: tree.root };
  const sourceOf = (node: Element, { source }: typeof tree): string =>
    source.slice((node as SourceElement).outerStart, (node as SourceElement).innerEnd).trim();
  const written = sourceOf(element, tree);
  for (const { anchor } of pieces.filter(({ source }) => source.includes(written))) {
    const twin = descendantsOf(anchor.node).find((other) => sourceOf(other, anchor.tree) === written);
    if (twin) return { element: twin, root: anchor.node };
  }
  return undefined;
}

function pickRows(element: Element | undefined, filter: FilterPlan): string {
  if (!element)
    throw new UsageError("outside-input", `that element is not in the text that filter "${filter.id}" reads`);
  const css = rowsSelector(rowSetsAround(element)[0] ?? [])?.css;
  if (css === undefined)
    throw new UsageError(
      "no-rows",
      "that element is in no list; pick something in one of several rows that look alike",
    );
  return css;
}

function pickKey(element: Element, contexts: Piece[], page: Piece): string | undefined {
  const twin = twinIn(contexts, element, page);
  if (!twin) return undefined;
  const rows = contexts
    .map(({ anchor }) => anchor.node)
    .filter(isElement)
    .filter((row) => rootOf(row) === rootOf(twin.element));
  return rows.length > 0 ? keyAcrossRows(twin.element, rows)?.css : selectorFor(twin.element, twin.root);
}

/** Names and types a key as `sluice init` would. */
function describeKey(
  css: string,
  attribute: string | undefined,
  pieces: Piece[],
  plan: Plan,
  wish?: string,
): { id: string; settings: Record<string, string> } {
  const contexts = pieces.map(({ anchor: { node } }) => ({
    node,
    parts: isElement(node) ? [node] : node.children.filter(isElement),
  }));
  const field = fieldOf(
    contexts.map(({ node }) => firstMatch(css, node)),
    contexts,
    attribute,
  );
  const name = attribute?.includes("src")
    ? "image"
    : field.kind === "link"
      ? "url"
      : (nameOf(field) ?? (field.prominence > 0.3 ? "title" : "text"));
  const id =
    wish ??
    freeId(
      name,
      // Two filters' keys of one name would both become columns such as `list.title`.
      plan.filters.flatMap(({ columns }) => columns.map((column) => column.id)),
      field.label,
    );
  const { settings = {}, replace = [] } = keyFrom(id, field) ?? {};
  // A type that needs the text cleaned first would only give nulls.
  const typing = replace.length > 0 ? [] : ["type", "format", "decimal"];
  return {
    id,
    settings: Object.fromEntries(
      typing.flatMap((setting) => (settings[setting] ? [[setting, settings[setting]]] : [])),
    ),
  };
}
