import { AttributeAction, isTraversal, parse, type Selector, SelectorType } from "css-what";
import type { Element } from "domhandler";
import { compileCss } from "./css.ts";
import type { Scanner } from "./scanner.ts";

const PLAIN = new Set([
  SelectorType.Tag,
  SelectorType.Universal,
  SelectorType.Attribute,
  SelectorType.Descendant,
  SelectorType.Child,
]);
/** Pseudo-classes that look no further than an element's content and its siblings. */
const NEARBY = /^(nth-|first|last|only-|eq$|gt$|lt$|even$|odd$|i?contains$|empty$)/;

const isPlain = (tokens: Selector[]): boolean => tokens.every(({ type }) => PLAIN.has(type));

/** Whether a selector that is run from an element surely sees nothing outside it but its ancestors. */
export function staysInside(selector: string): boolean {
  const isNearby = (token: Selector): boolean =>
    token.type === SelectorType.Pseudo
      ? NEARBY.test(token.name) && !Array.isArray(token.data)
      : PLAIN.has(token.type) && !isTraversal(token);
  return parse(selector).every((tokens) => isPlain(tokens) || tokens.every(isNearby));
}

/** The elements that some selectors may pick from a page. A tree of those and their ancestors serves the selectors. */
export class Wanted {
  readonly matches: (element: Element) => boolean;
  /** By name, what the attributes of a wanted element must hold as they are written. */
  readonly #hints = new Map<string, RegExp | true>();
  readonly #hintForAnyName: RegExp | true | undefined;

  private constructor(
    readonly selectors: ReadonlySet<string>,
    subjects: Selector[][],
  ) {
    const hintFor = (name?: string): RegExp | true | undefined => {
      const words = subjects.filter((subject) => (nameIn(subject) ?? name) === name).map(wordIn);
      if (words.length === 0) return undefined;
      // A letter may be written as an entity, and the Kelvin sign is "k" in lower case.
      return words.includes("") || new RegExp([...words, "&#|&fjlig;|\u212a"].join("|"), "i");
    };
    for (const name of subjects.flatMap((subject) => nameIn(subject) ?? []))
      this.#hints.set(name, hintFor(name) ?? true);
    this.#hintForAnyName = hintFor();
    // The page's mode is not known yet, and this one matches the most.
    this.matches = compileCss(subjects, "quirks");
  }

  /** Gives nothing if a selector looks at more than the names and attributes of an element and its ancestors. */
  static by(selectors: string[]): Wanted | undefined {
    const alternatives = selectors.flatMap((selector) => parse(selector));
    if (alternatives.length === 0 || !alternatives.every(isPlain)) return undefined;
    const subjects = alternatives.map((tokens) => tokens.slice(tokens.findLastIndex(isTraversal) + 1));
    return new Wanted(new Set(selectors), subjects);
  }

  /** False if the start tag at hand surely does not match, which spares parsing its attributes. */
  mayMatch(tag: Scanner): boolean {
    const hint = this.#hints.get(tag.name) ?? this.#hintForAnyName;
    return hint !== undefined && (hint === true || hint.test(tag.inner));
  }
}

function nameIn(subject: Selector[]): string | undefined {
  return subject.find((token) => token.type === SelectorType.Tag)?.name.toLowerCase();
}

/** The longest word that a matching element has in its attributes. */
function wordIn(subject: Selector[]): string {
  const words = subject.flatMap((token) =>
    token.type === SelectorType.Attribute && token.action !== AttributeAction.Not
      ? ((token.value || token.name).match(/[a-z\d-]+/gi) ?? [])
      : [],
  );
  return words.reduce((longest, word) => (word.length > longest.length ? word : longest), "");
}
