import type { Element } from "domhandler";
import { isElement } from "../../filters/html/nodes.ts";
import { textOfNode } from "../../filters/html/text.ts";
import { isCell } from "../../filters/outline/boxes.ts";
import { shareOf } from "../samples.ts";
import { keySelector } from "../selectors/keys.ts";
import { meaningfulClasses } from "../selectors/names.ts";
import { ancestorsOf } from "../selectors/tree.ts";
import type { Field, Reading, Settings } from "./draft.ts";
import { headerOf } from "./labels.ts";
import type { Context, Slot } from "./slots.ts";

/** A selector that is wrong in more rows than this allows is worse than no key. */
const MIN_ACCURACY = 0.6;

const BOLD = /bold|(?:^|[\s-])(?:h[1-4]|\d?xl)(?:\s|$)/;

export const isHeading = ({ name }: Element): boolean => /^h[1-6]$/.test(name);

function namesOf(element: Element): string[] {
  const { itemprop, id } = element.attribs;
  const tag = /^(?:time|address)$/.test(element.name) ? element.name : undefined;
  const names = [itemprop, ...meaningfulClasses(element).reverse(), tag, /^\D+$/.exec(id ?? "")?.[0]];
  return names.filter((name) => name !== undefined);
}

/** Makes fields of the elements in one slot. */
export class SlotReader {
  readonly found: Element[];
  /** The first of them, which speaks for all. */
  readonly model: Element;
  readonly isRow: boolean;
  readonly #row: Context["node"];

  constructor(
    readonly slot: Slot,
    private readonly contexts: Context[],
  ) {
    this.found = slot.elements.filter((element) => element !== undefined);
    this.model = this.found[0] as Element;
    this.#row = (contexts[slot.elements.indexOf(this.model)] as Context).node;
    this.isRow = this.model === this.#row;
  }

  has(attribute: string, pattern = /\S/): boolean {
    return shareOf(this.found, ({ attribs }) => pattern.test(attribs[attribute] ?? "")) >= 0.6;
  }

  field(kind: Field["kind"], valueOf: (element: Element) => string | undefined, read: (css: string) => Reading): Field {
    const { elements } = this.slot;
    const wrappers = this.#wrappers();
    const heading = [this.model, ...ancestorsOf(this.model, this.#row.parent).slice(0, 4)].find(isHeading);
    const isLinked = wrappers.some(({ name }) => name === "a");
    const isTerm = [...wrappers, this.#row].some(
      (each) => isElement(each) && each.name === "dt" && textOfNode(each) === textOfNode(this.model),
    );
    const isBold = wrappers.some(
      ({ name, attribs }) => /^(?:b|strong|dt|th|summary)$/.test(name) || BOLD.test(attribs.class ?? ""),
    );
    const cell = wrappers.find(({ name, parent }) => isCell(name) && parent === this.#row);
    return {
      kind,
      values: elements.map((element) => (element && valueOf(element)) || undefined),
      label: (cell && headerOf(cell, this.contexts[0]?.node ?? cell)) ?? this.slot.label,
      hints: this.isRow ? [] : wrappers.flatMap(namesOf),
      prominence:
        (heading ? 0.85 - Number(heading.name[1]) * 0.04 : isTerm ? 0.6 : isBold ? 0.25 : 0) + (isLinked ? 0.4 : 0),
      elements,
      read: () => {
        const selector = keySelector(this.contexts.map(({ node }, at) => ({ context: node, target: elements[at] })));
        return selector && selector.accuracy >= MIN_ACCURACY ? read(selector.css) : undefined;
      },
    };
  }

  attribute(kind: Field["kind"], name: string, settings: Settings = {}): Field {
    const valueOf = ({ attribs }: Element): string | undefined => attribs[name]?.trim();
    return this.field(kind, valueOf, (css) => ({ settings: { css: `${css}@${name}`, ...settings } }));
  }

  /** The model, and the elements around it in the row that hold little else, innermost first. */
  #wrappers(): Element[] {
    const { length } = textOfNode(this.model);
    const above = this.isRow ? [] : ancestorsOf(this.model, this.#row).slice(0, 4);
    return [this.model, ...above.filter((each) => textOfNode(each).length <= length + (length > 0 ? 12 : 0))];
  }
}
