import { type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { once } from "../../engine/lazy.ts";
import type { KeyType } from "../../rdf/plan.ts";
import { savedText } from "../document/saved-text.ts";
import { containerOf } from "../document/signature.ts";
import { readSource } from "./page.ts";
import { prepareResources, type Resources } from "./resources.ts";

/**
 * Reads Chinese stock commentary (股评), and yields a row for each stock commented on: its features, trend and advice.
 * The options `features`, `combinations`, `advice` and `shares` name files that extend the shipped lists, or with
 * `replace` take their place. The option `grammar` names a file that changes the lists of words around terms.
 * @example <filter id="comment" in="list.url" class="stock"/>
 */
export default class Stock extends FilterThread {
  static override keys = [
    "code",
    "name",
    "feature1",
    "feature2",
    "features",
    "trend",
    "advice",
    "action",
    "condition",
    "text",
  ];
  /** All are text, and `features` is an array of it. As a number, a code would lose its leading zeros. */
  static override types: Record<string, KeyType> = {};

  readonly #resources: () => Resources = once(prepareResources(this.options, this.directory));

  run(input: FilterInput): Row[] {
    const isBinaryFile = containerOf(input.bytes) !== undefined;
    // A key's value has the address of its page, and is always HTML.
    const isTextFile = isBinaryFile || (/\.(?:txt|[ct]sv)$/i.test(input.url) && !/html/.test(input.contentType));
    return readSource(isBinaryFile ? savedText(input.bytes) : input.text, isTextFile, this.#resources());
  }
}
