import type { Element } from "domhandler";
import { descendantsOf, isElement } from "../../filters/html/nodes.ts";
import { NodePiece, type Piece } from "../../filters/keys/piece.ts";
import { select } from "../../filters/keys/steps.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { plural } from "../../services/text.ts";
import { classesOf } from "../selectors/names.ts";
import { labelOf, startTagOf } from "./elements.ts";
import { emptyShell, hiddenIn } from "./elsewhere.ts";
import { listed, type Miss, quote, type Scene, setting } from "./explanation.ts";
import { nearest } from "./nearest.ts";
import { splitPath, xpathSteps } from "./paths.ts";

/** A part of an expression need not be one. */
function find(expression: string, piece: Piece): Piece[] {
  try {
    return select(piece, { kind: "xpath", expression }, Infinity);
  } catch {
    return [];
  }
}

function elementsOf(pieces: Piece[]): Element[] {
  return pieces.flatMap((piece) => (piece instanceof NodePiece && isElement(piece.node) ? piece.node : []));
}

export function explainXPath(expression: string, { piece, whole, name }: Scene): Miss {
  const steps = xpathSteps(splitPath(expression, /\|/)[0]?.trim() ?? expression);
  const failing = Math.max(
    0,
    steps.findIndex((_, at) => find(steps.slice(0, at + 1).join(""), piece).length === 0),
  );
  const [head, step = "", tail] = [steps.slice(0, failing).join(""), steps[failing], steps.slice(failing + 1).join("")];
  const hasHead = head !== "" && head !== ".";
  const verdict = hasHead
    ? `${quote(head)} matches, ${quote(step)} does not`
    : `${quote(head + step)} matches nothing in ${name}`;
  const miss = (detail: string, hint: string): Miss => ({
    step: "xpath",
    message: detail ? `${verdict}; ${detail}` : verdict,
    hint,
    reach: (0.8 * failing) / steps.length,
  });

  const [test = "", ...predicates] = splitPath(step, /\[/);
  const candidates = elementsOf(find(head + test, piece));
  const holders = elementsOf(find(head || ".", piece));
  const hidden = literalsIn(step)
    .map((word) => hiddenIn(whole, word))
    .find(Boolean);
  if (hidden) return miss(hidden.message, hidden.hint);
  for (const other of respellings(step, test, candidates, holders)) {
    const found = find(head + other, piece);
    const [near = holders[0]] = elementsOf(found);
    if (near && found.length > 0)
      return miss(`the nearest is ${startTagOf(near)}`, `try ${setting("xpath", head + other + tail)}`);
  }
  if (piece !== whole && find(expression.replace(/^(\.\/\/?|(?=\w))/, "//"), whole).length > 0 && predicates.length > 0)
    return miss(`it matches outside ${name}`, 'make <rows> match an element that holds it, or reach it with "../"');
  const shell = piece === whole && !hasHead ? emptyShell(whole) : undefined;
  if (shell) return miss(shell.message, shell.hint);
  if (candidates[0]) {
    const detail = `without ${quote(predicates.join(""))} it matches ${plural(candidates.length, "element")}, such as ${startTagOf(candidates[0])}`;
    return miss(detail, `change the condition, or try ${setting("xpath", head + test + tail)}`);
  }
  if (/^\/*@/.test(test) && holders[0])
    return miss(`the element is ${startTagOf(holders[0])}`, "read one of its attributes, or its text");
  const roots = holders.length > 0 ? holders : [piece.anchor.node];
  const there = roots.flatMap((root) =>
    step.startsWith("//") ? descendantsOf(root) : root.children.filter(isElement),
  );
  return miss(
    "",
    there.length > 0
      ? `the elements there are: ${listed(there.map(labelOf))}`
      : "there are no elements there; take the text",
  );
}

function literalsIn(step: string): string[] {
  return Array.from(step.matchAll(/"([^"]*)"|'([^']*)'/g), ([, double, single]) => double ?? single ?? "");
}

/** Small changes to a step that may make it match. */
function* respellings(step: string, test: string, candidates: Element[], holders: Element[]): Generator<string> {
  // @class="a" compares the whole attribute.
  yield step.replace(/@class\s*=\s*("[^"]*"|'[^']*')/, "contains(@class, $1)");
  yield step.replace(/(?:text\(\)|\.)\s*=/, "normalize-space()=");
  if (/^\/tr\b/.test(step)) yield `/tbody${step}`;
  if (!step.startsWith("//") && !/^\/?@/.test(step)) yield step.startsWith("/") ? `/${step}` : `.//${step}`;
  const values = candidates.flatMap((element) => [...Object.values(element.attribs), ...classesOf(element)]);
  for (const literal of literalsIn(step))
    for (const value of nearest(literal, values))
      yield step.replace(new RegExp(`(["'])${escapeRegex(literal)}\\1`), (_, mark: string) => mark + value + mark);
  const [, at, name = ""] = /(@?)([\w:-]+)$/.exec(test) ?? [];
  const names = holders.flatMap((holder) =>
    at ? Object.keys(holder.attribs) : descendantsOf(holder).map((element) => element.name),
  );
  for (const other of name.length > 2 ? nearest(name, names) : [])
    yield test.slice(0, -name.length) + other + step.slice(test.length);
}
