import { select } from "cheerio-select";
import { compile } from "css-select";
import { isTraversal, parse } from "css-what";
import { type AnyNode, Document, type Element, type ParentNode } from "domhandler";
import { memoize } from "../../engine/lazy.ts";
import { isElement, walk } from "./nodes.ts";

interface Compiled {
  /** None for a selector that only cheerio's engine can run, such as `li:first` or `> a`. */
  matches?: (element: Element) => boolean;
  /** It looks at no other element, so it means the same inside a row as in the whole page. */
  isLocal: boolean;
}

const NEEDS_CHEERIO = /:(first|last|eq|gt|nth|lt|even|odd|scope)(?![\w-])/;

function compiler(xmlMode: boolean): (selector: string) => Compiled {
  return memoize((selector) => {
    const alternatives = parse(selector);
    const isRelative = alternatives.some(([first]) => first && isTraversal(first));
    return {
      matches:
        isRelative || NEEDS_CHEERIO.test(selector) ? undefined : compile<AnyNode, Element>(selector, { xmlMode }),
      isLocal: !alternatives.flat().some(isTraversal),
    };
  });
}
const [forHtml, forXml] = [compiler(false), compiler(true)];

/** The keys of a row all select from one root, so it is walked once. Trees are never changed after parsing. */
const elementLists = new WeakMap<ParentNode, Element[]>();

function elementsBelow(root: ParentNode): Element[] {
  let elements = elementLists.get(root);
  if (elements) return elements;
  elementLists.set(root, (elements = []));
  walk(root, (node) => isElement(node) && elements.push(node) > 0);
  return elements;
}

/** The elements below a node that match, as cheerio's `find` gives them. */
export function selectCss(selector: string, root: ParentNode, xmlMode: boolean, limit = Infinity): Element[] {
  const { matches, isLocal } = (xmlMode ? forXml : forHtml)(selector);
  if (!matches || (!isLocal && isElement(root))) {
    const from = /^\s*[~+]/.test(selector) ? [root] : root.children.filter(isElement);
    return select(selector, from, { context: [root], xmlMode }, limit).slice(0, limit);
  }
  const found: Element[] = [];
  for (const element of elementsBelow(root)) if (matches(element) && found.push(element) >= limit) break;
  return found;
}

/** Throws if the selector is not valid. */
export function checkCss(selector: string): void {
  const last = parse(selector).map((tokens) => tokens.at(-1));
  if (last.some((token) => !token || isTraversal(token))) throw new Error("it ends in the middle");
  if (/::(text|attr)/.test(selector))
    throw new Error("an element gives its text by itself, and a@href reads an attribute");
  // Each stretch between positional pseudo-classes is compiled only when something reaches it, so compile them all here.
  compile(
    selector.replace(/:(first|last|even|odd)(?![\w-])|:(eq|gt|nth|lt)\(\s*-?\d+\s*\)/g, ":empty"),
    {},
    new Document([]),
  );
}
