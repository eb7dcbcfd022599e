import { select } from "cheerio-select";
import { compile } from "css-select";
import { isTraversal, parse, type Selector, SelectorType, stringify } from "css-what";
import { type AnyNode, Document, type Element, type ParentNode } from "domhandler";
import * as DomUtils from "domutils";
import { html } from "parse5";
import { memoize } from "../../engine/lazy.ts";
import { isElement, walk } from "./nodes.ts";

// A WeakMap or WeakSet that outlives a page keeps its tree alive through every minor collection, which makes the
// collector several times as costly. So nothing here remembers nodes anywhere but on the tree itself.

interface Analysis {
  /** Only cheerio's engine can run it, as `li:first` or `> a`. */
  needsCheerio: boolean;
  /** It looks at no ancestor or sibling, so it means the same inside a row as in the whole page. */
  isLocal: boolean;
  /** For one that starts with `+` or `~`: which siblings, and what is then selected from each. */
  siblings?: { onlyNext: boolean; selector: string; rest: string };
}

const POSITIONAL = /:(first|last|eq|gt|nth|lt|even|odd|scope)(?![\w-])/;
const ELEMENTS = Symbol("the elements below");

const analyse = memoize((selector): Analysis => {
  const alternatives = parse(selector);
  return {
    needsCheerio: POSITIONAL.test(selector) || alternatives.some(([first]) => first && isTraversal(first)),
    isLocal: !alternatives.flat().some(isTraversal),
    siblings: alternatives.length === 1 && !POSITIONAL.test(selector) ? siblingStep(alternatives[0] ?? []) : undefined,
  };
});

function siblingStep([first, ...tokens]: Selector[]): Analysis["siblings"] {
  if (first?.type !== SelectorType.Adjacent && first?.type !== SelectorType.Sibling) return undefined;
  const end = tokens.some(isTraversal) ? tokens.findIndex(isTraversal) : tokens.length;
  return {
    onlyNext: first.type === SelectorType.Adjacent,
    selector: stringify([tokens.slice(0, end)]),
    rest: stringify([tokens.slice(end)]).trim(),
  };
}

/** SVG has names such as `linearGradient` and `viewBox`, and selectors on HTML ask in lower case. */
const nameOf = ({ name, namespace }: Element): string => (namespace === html.NS.SVG ? name.toLowerCase() : name);

/** An attribute as it is named, or in HTML whatever its letter case. */
export function attributeOf({ attribs, namespace }: Element, name: string): string | undefined {
  const value = attribs[name] ?? attribs[name.toLowerCase()];
  if (value !== undefined || namespace !== html.NS.SVG) return value;
  return Object.entries(attribs).find(([written]) => written.toLowerCase() === name.toLowerCase())?.[1];
}

const adapter = {
  ...DomUtils,
  getName: nameOf,
  getAttributeValue: attributeOf,
  hasAttrib: (element: Element, name: string) => attributeOf(element, name) !== undefined,
};

/** In a page without a modern doctype, a browser matches classes and ids whatever their letter case. */
const OPTIONS = { xml: { xmlMode: true }, html: { adapter }, quirks: { adapter, quirksMode: true } };
type Mode = keyof typeof OPTIONS;

function modeOf(selector: string, node: ParentNode, isXml: boolean): Mode {
  if (isXml) return "xml";
  if (!selector.includes(".") && !selector.includes("#")) return "html";
  let root = node;
  while (root.parent) root = root.parent;
  return (root as Document)["x-mode"] === "quirks" ? "quirks" : "html";
}

/** Bare names, the commonest selectors, are tested without css-select's layers of calls. */
export function compileCss(alternatives: Selector[][], mode: Mode): (element: Element) => boolean {
  const names = alternatives.flatMap(([token, other]) =>
    token?.type === SelectorType.Tag && token.namespace === null && !other ? token.name : [],
  );
  if (mode === "xml" || names.length < alternatives.length)
    return compile<AnyNode, Element>(alternatives, { ...OPTIONS[mode] });
  const lowerCase = new Set(names.map((name) => name.toLowerCase()));
  return (element) => lowerCase.has(nameOf(element));
}

const compileFor = (mode: Mode) => (selector: string) => compileCss(parse(selector), mode);
const LOCAL = {
  xml: memoize(compileFor("xml")),
  html: memoize(compileFor("html")),
  quirks: memoize(compileFor("quirks")),
};

/** The keys of a row all select from one root, so it is walked once. A tree is never changed after parsing. */
function elementsBelow(root: ParentNode & { [ELEMENTS]?: Element[] }): Element[] {
  if (root[ELEMENTS]) return root[ELEMENTS];
  const elements: Element[] = [];
  walk(root, (node) => isElement(node) && elements.push(node) > 0);
  return (root[ELEMENTS] = elements);
}

/** The elements below a node that match, as cheerio's `find` gives them. */
export function selectCss(selector: string, root: ParentNode, xmlMode: boolean, limit = Infinity): Element[] {
  const { needsCheerio, isLocal, siblings } = analyse(selector);
  if (siblings) return selectFromSiblings(siblings, root, xmlMode, limit);
  const mode = modeOf(selector, root, xmlMode);
  if (needsCheerio || (!isLocal && isElement(root))) {
    const from = /^\s*[~+]/.test(selector) ? [root] : root.children.filter(isElement);
    return select(selector, from, { context: [root], ...OPTIONS[mode] }, limit).slice(0, limit);
  }
  // A compiled selector with a combinator keeps such a set, so it is compiled for each page.
  const matches = (isLocal ? LOCAL[mode] : compileFor(mode))(selector);
  const found: Element[] = [];
  for (const element of elementsBelow(root)) if (matches(element) && found.push(element) >= limit) break;
  return found;
}

/** cheerio's engine compares all the later siblings with each other for every row, which is cubic in a long `<dl>`. */
function selectFromSiblings(
  { onlyNext, selector, rest }: NonNullable<Analysis["siblings"]>,
  from: ParentNode,
  xmlMode: boolean,
  limit: number,
): Element[] {
  const matches = LOCAL[modeOf(selector, from, xmlMode)](selector);
  const found = new Set<Element>();
  for (let node = from.next; node && found.size < limit; node = node.next) {
    if (!isElement(node)) continue;
    if (matches(node)) for (const element of rest ? selectCss(rest, node, xmlMode, limit) : [node]) found.add(element);
    if (onlyNext) break;
  }
  return [...found].slice(0, limit);
}

function hasPositionInside(token: Selector): boolean {
  if (token.type !== SelectorType.Pseudo || !Array.isArray(token.data)) return false;
  const isPosition = (inner: Selector): boolean =>
    inner.type === SelectorType.Pseudo && inner.name !== "scope" && POSITIONAL.test(`:${inner.name}`);
  return token.data.flat().some((inner) => (token.name !== "not" && isPosition(inner)) || hasPositionInside(inner));
}

/** Throws if the selector is not valid. */
export function checkCss(selector: string): void {
  const last = parse(selector).map((tokens) => tokens.at(-1));
  if (last.some((token) => !token || isTraversal(token))) throw new Error("it ends in the middle");
  if (/::(text|attr)/.test(selector))
    throw new Error("an element gives its text by itself, and a@href reads an attribute");
  if (/(?<!\\)@[\w:-]+$/.test(selector)) throw new Error("it must pick elements here, not an attribute");
  if (parse(selector).flat().some(hasPositionInside))
    throw new Error(":first, :eq() and the like can stand inside :not() only; write :first-child or :nth-of-type()");
  // Each stretch between positional pseudo-classes is compiled only when something reaches it, so compile them all here.
  compile(
    selector.replace(/:(first|last|even|odd)(?![\w-])|:(eq|gt|nth|lt)\(\s*-?\d+\s*\)/g, ":empty"),
    {},
    new Document([]),
  );
}
