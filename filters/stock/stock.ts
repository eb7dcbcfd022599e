import { type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { once } from "../../engine/lazy.ts";
import type { KeyType } from "../../rdf/plan.ts";
import { savedText } from "../document/saved-text.ts";
import { containerOf } from "../document/signature.ts";
import { readSource } from "./page.ts";
import { prepareResources, type Resources } from "./resources.ts";

/**
 * Reads Chinese stock commentary (股评), and gives a row for each stock that is commented on. It reports what a text
 * says, and gives no investment advice. [examples/stock-comments](../../examples/stock-comments/README.md) is a
 * complete task.
 *
 * The input is a page, the text of a key, a text file with a comment a line, or a CSV or `.xlsx` table. Under a header
 * such as `代码,点评` or `code,comment`, each row is one comment, and codes get back the leading zeros that a spreadsheet
 * dropped. `sluice extract stock` takes an argument for a comment if it has Chinese characters or a code, and is not a
 * file and does not look like a path.
 *
 * The first five options name files of your own, relative to the rule.
 * [The lexicons' page](../../filters/stock/data/README.md) gives their format, and explains how to mine new terms.
 * @example <filter id="comment" in="list.url" class="stock"/>
 * @key code The digits, with leading zeros. If the text has no code, it is looked up from the name.
 * @key name The name as it is written. It is never looked up from the code.
 * @key feature1 The first of the two most telling descriptions, in the text's order and words.
 * @key feature2 The second of them.
 * @key features Both, as an array.
 * @key trend Where the price is said to go: `up`, `down` or `flat`.
 * @key advice The words that give the action, with their negation.
 * @key action `buy` (逢低吸纳, 增持), `hold` (持股观望, 不着急卖出), `sell` (逢高减仓, 不宜长期持有) or `watch` (观望, 不宜追高). A report or a
 *   question, such as 机构减仓 or 要不要割肉, has none.
 * @key condition What the advice depends on, such as 若跌破年线.
 * @key text The whole comment. For a table row, its cells joined by spaces.
 * @option features More terms that stand alone.
 * @option combinations More pairs of terms.
 * @option advice More terms of advice.
 * @option grammar Changes to the lists of words around terms, such as negations.
 * @option shares More companies, as CSV with the columns `code` and `name` (or 代码 and 名称).
 * @option replace The lists for which only your file is used, such as `advice,shares`. It does not apply to `grammar`.
 * @limit Irony is read literally, and a forum post without a subject (明天加仓) is taken as advice.
 * @limit The trend is the least certain key. A move that is only recalled, or told of another stock, may be taken for
 *   it.
 * @limit Without a stock, a comment on the market as a whole reads like one on a share.
 * @limit Short names that are also ordinary words (长城, 阳光) are not recognised. Add them with `shares`.
 * @limit The list of shares dates from mid-2026, so an old name gives no code or is missed. Foreign companies and
 *   tickers such as AAPL are not read.
 * @limit A passage of over 2,000 characters is read in parts, each as a comment of its own.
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
