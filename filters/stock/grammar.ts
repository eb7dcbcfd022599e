import { messageOf, UsageError } from "../../engine/errors.ts";
import { closest } from "../../rdf/diagnostic.ts";
import { fold } from "./fold.ts";
import { checkVersion } from "./lexicon-file.ts";

/** A line of a grammar file: entries for one list. One that starts with `-` takes an entry out. */
export interface GrammarLine {
  name: string;
  entries: string[];
  /** The file and the line, for messages. */
  at: string;
}

const REFERENCE = /(?<!\\[pPu])\{([a-z][a-z-]*)\}/g;

/** Folds an entry as comments are folded, except for what a regular expression gives a meaning. */
const foldEntry = (entry: string): string =>
  entry.replace(/(\\[pP]\{.*?\}|\\u\w{4}|\\x\w\w|\\.|\{[a-z-]+\})|[^\\{]+/g, (text, kept) =>
    kept ? text : fold(text),
  );

export function parseGrammar(text: string, file: string): GrammarLine[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const at = `${file}:${index + 1}`;
    const refuse = (problem: string): UsageError => new UsageError("lexicon", `${at}: ${problem}`);
    const content = line.replace(/(?:^|\s)#.*/, "").trim();
    if (!/[^\s,;]/.test(content)) return [];
    const [, written, rest = ""] = /^"?([a-z][a-z-]*)"?\s*[:：,;\s](.*)/i.exec(content) ?? [];
    // A comma inside brackets or braces belongs to its expression.
    const entries = rest.match(/(?:\[[^\]\s]*\]|\{\d*,\d*\}|[^\s,;，；、"])+/g) ?? [];
    if (!written || entries.length === 0)
      throw refuse('write the name of a list and its words, as in "modal: 不妨 建议"');
    const name = written.toLowerCase();
    if (name === "version") return (checkVersion(entries[0], refuse), []);
    for (const entry of entries) {
      try {
        new RegExp(foldEntry(entry).replace(REFERENCE, "(?:x)"));
      } catch (error) {
        throw refuse(`"${entry}" is neither a word nor a regular expression: ${messageOf(error)}`);
      }
    }
    return [{ name, entries: entries.map(foldEntry), at }];
  });
}

/** The lists of words around terms. Where a list must match is told by the end of its name: see data/grammar.txt. */
export class Grammar {
  readonly #patterns = new Map<string, RegExp>();

  /** The lines of the user's file add to the shipped lists. They cannot make new ones, which nothing would read. */
  constructor(shipped: GrammarLine[], own: GrammarLine[]) {
    const lists = new Map(shipped.map(({ name }) => [name, new Set<string>()]));
    const listNamed = (name: string, at: string): Set<string> => {
      const list = lists.get(name);
      if (list) return list;
      const guess = closest(name, [...lists.keys()]);
      const hint = guess ? `did you mean "${guess}"?` : "the lists are in filters/stock/data/grammar.txt";
      throw new UsageError("lexicon", `${at}: there is no list "${name}"; ${hint}`);
    };
    const lastEdits = new Map<string, string>();
    for (const { name, entries, at } of [...shipped, ...own]) {
      const list = listNamed(name, at);
      lastEdits.set(name, at);
      for (const entry of entries) {
        if (!entry.startsWith("-")) list.add(entry);
        else if (!list.delete(entry.slice(1)))
          throw new UsageError("lexicon", `${at}: "${name}" has no entry "${entry.slice(1)}" to take out`);
      }
    }
    function sourceOf(name: string, within: string[]): string {
      const at = lastEdits.get(within.at(-1) ?? name) ?? "";
      if (within.includes(name)) throw new UsageError("lexicon", `${at}: the list "${name}" contains itself`);
      const entries = [...listNamed(name, at)]
        .map((entry) => entry.replace(REFERENCE, (_, other: string) => sourceOf(other, [...within, name])))
        .sort((a, b) => b.length - a.length);
      return entries.length > 0 ? `(?:${entries.join("|")})` : "(?!)";
    }
    for (const name of lists.keys()) {
      const [start, end] = [/-(?:after|term)$/.test(name) ? "^" : "", /-(?:before|term)$/.test(name) ? "$" : ""];
      this.#patterns.set(name, new RegExp(start + sourceOf(name, []) + end));
    }
  }

  has(list: string, text: string): boolean {
    return this.#patternOf(list).test(text);
  }

  find(list: string, text: string): RegExpExecArray | undefined {
    return this.#patternOf(list).exec(text) ?? undefined;
  }

  /** Every match, without overlaps. */
  findAll(list: string, text: string): RegExpExecArray[] {
    return this.has(list, text) ? [...text.matchAll(new RegExp(this.#patternOf(list), "g"))] : [];
  }

  #patternOf(list: string): RegExp {
    const pattern = this.#patterns.get(list);
    if (!pattern) throw new Error(`the shipped grammar has no list "${list}"`);
    return pattern;
  }
}
