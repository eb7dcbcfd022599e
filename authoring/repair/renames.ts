import type { Element } from "domhandler";
import { descendantsOf, isElement } from "../../filters/html/nodes.ts";
import { spread } from "../samples.ts";
import { classesOf } from "../selectors/names.ts";
import { ancestorsOf } from "../selectors/tree.ts";
import type { Workpiece } from "../trial/inputs.ts";
import { eachToken } from "./records.ts";
import { overlap } from "./similarity.ts";

const NAME = /[\p{L}_][\p{L}\p{N}_-]*/gu;
const LEAST_LIKENESS = 0.5;

/** How a class or an id is used: on which elements, and around which texts. */
interface Use {
  places: Set<string>;
  tokens: Set<string>;
  /** Each element's texts as one, which tells a row's class from its list's. */
  contents: Set<string>;
  count: number;
  /** Its place among an element's classes. */
  ranks: Set<string>;
}

type Holders = Map<string, { element: Element; workpiece: Workpiece }[]>;

function holdersIn(workpieces: Workpiece[]): Holders {
  const holders: Holders = new Map();
  for (const workpiece of workpieces)
    for (const element of descendantsOf(workpiece.page.piece.anchor.node))
      for (const name of new Set([...classesOf(element), ...(element.attribs.id ? [element.attribs.id] : [])]))
        (holders.get(name) ?? holders.set(name, []).get(name))?.push({ element, workpiece });
  return holders;
}

function useOf(name: string, holders: Holders): Use {
  const use: Use = {
    places: new Set(),
    tokens: new Set(),
    contents: new Set(),
    ranks: new Set(),
    count: holders.get(name)?.length ?? 0,
  };
  for (const { element, workpiece } of spread(holders.get(name) ?? [], 200)) {
    const position = element.parent?.children.filter(isElement).indexOf(element);
    const path = [element, ...ancestorsOf(element)].map((each) => each.name).join();
    use.places.add(path).add(`${path} ${Math.min(position ?? 0, 8)}`);
    use.ranks.add(`${element.name} ${classesOf(element).indexOf(name)}`).add(String(classesOf(element).indexOf(name)));
    const own: string[] = [];
    if (use.tokens.size < 3000) eachToken(element, workpiece, (token) => own.push(token));
    for (const token of own) use.tokens.add(token);
    if (own.length > 0) use.contents.add(own.sort().join());
  }
  return use;
}

/** The new names of the classes and ids that a site no longer has, told by where they stand and what they hold. */
export class Renames {
  readonly #before: Holders;
  readonly #after: Holders;
  readonly #found = new Map<string, string>();
  #newcomers: [string, Use][] | undefined;

  constructor(before: Workpiece[], after: Workpiece[]) {
    this.#before = holdersIn(before);
    this.#after = holdersIn(after);
  }

  /** Puts the new names into a selector, a marker or a regex. A word that stands for a tag or an attribute stays. */
  apply(text: string): string {
    return text.replace(NAME, (word, at: number) => {
      const isValue = /[.#"']$/.test(text.slice(0, at)) || /["'][^"'<>=]*\s$/.test(text.slice(0, at));
      return isValue && text[at + word.length] !== "=" ? this.#newNameOf(word) : word;
    });
  }

  #newNameOf(name: string): string {
    if (!this.#before.has(name) || this.#after.has(name)) return name;
    const found = this.#found.get(name) ?? this.#search(name);
    this.#found.set(name, found);
    return found;
  }

  #search(name: string): string {
    const newcomers = [...this.#after.keys()].filter(
      (other) => !this.#before.has(other) && /^[\p{L}_][\p{L}\p{N}_-]*$/u.test(other),
    );
    this.#newcomers ??= newcomers.map((other) => [other, useOf(other, this.#after)]);
    const { places, tokens, contents, ranks, count } = useOf(name, this.#before);
    let best = { name, likeness: LEAST_LIKENESS };
    for (const [other, use] of this.#newcomers) {
      const likeness =
        0.7 * (overlap(tokens, use.tokens) + overlap(contents, use.contents)) +
        0.3 * (Math.min(count, use.count) / Math.max(count, use.count) - 1) +
        0.5 * overlap(places, use.places) +
        0.2 * overlap(ranks, use.ranks) +
        (other.includes(name) ? 0.2 : 0);
      if (likeness > best.likeness) best = { name: other, likeness };
    }
    return best.name;
  }
}
