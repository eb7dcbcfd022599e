import path from "node:path";
import { UsageError } from "../../engine/errors.ts";
import { once } from "../../engine/lazy.ts";
import { packageFile } from "../../engine/package.ts";
import { readSavedText } from "../document/saved-text.ts";
import { checkOptionNames } from "../option-names.ts";
import { fold } from "./fold.ts";
import { Grammar, type GrammarLine, parseGrammar } from "./grammar.ts";
import { LEXICON_NAMES, type LexiconLine, type LexiconName, parseLexicon } from "./lexicon-file.ts";
import { compileLexicons, type Lexicons } from "./lexicons.ts";
import { parseShares, ShareList } from "./shares.ts";

/** What comments are read with. */
export interface Resources {
  lexicons: Lexicons;
  grammar: Grammar;
  shares: ShareList;
}

const LISTS = [...LEXICON_NAMES, "shares"];
const shipped = (name: string): string => packageFile(`filters/stock/data/${name}`);

/**
 * Checks the options and reads the user's files at once, so that a mistake is reported before any work. The function
 * that it gives does the slow part: it reads the shipped lists, and compiles both.
 */
export function prepareResources(options: Readonly<Record<string, string>>, directory: string): () => Resources {
  checkOptionNames(options, [...LISTS, "grammar", "replace"]);
  const replaced: string[] = options.replace?.match(/[^\s,]+/g) ?? [];
  for (const name of replaced) {
    if (!LISTS.includes(name)) throw new UsageError("option", `"replace" takes ${LISTS.join(", ")}, not "${name}"`);
    if (!options[name])
      throw new UsageError("option", `to replace "${name}", also give its file in the option "${name}"`);
  }

  function list<Item>(
    name: string,
    shippedFiles: string[],
    parse: (text: string, file: string) => Item[],
  ): () => Item[] {
    const file = options[name];
    const own = file ? parse(readSavedText(path.resolve(directory, file)), file) : [];
    if (file && own.length === 0)
      throw new UsageError("lexicon", `${file}: it has no terms; add some, or leave out the option "${name}"`);
    const readShipped = (): Item[] => shippedFiles.flatMap((each) => parse(readSavedText(shipped(each)), each));
    return () => (replaced.includes(name) ? own : [...readShipped(), ...own]);
  }
  const lexicon = (name: LexiconName): (() => LexiconLine[]) =>
    list(name, [`${name}.txt`], (text, file) => parseLexicon(name, text, file));

  const [features, combinations, advice] = [lexicon("features"), lexicon("combinations"), lexicon("advice")];
  const shares = list("shares", ["a-shares.csv", "nicknames.csv"], parseShares);
  const grammarIn = (file: string, name: string): GrammarLine[] => parseGrammar(readSavedText(file), name);
  const ownGrammar = options.grammar ? grammarIn(path.resolve(directory, options.grammar), options.grammar) : [];
  if (options.grammar && ownGrammar.length === 0)
    throw new UsageError("lexicon", `${options.grammar}: it has no words; add some, or leave out the option "grammar"`);
  const grammar = once(() => new Grammar(grammarIn(shipped("grammar.txt"), "grammar.txt"), ownGrammar));
  // The user's lines can be checked only against the shipped lists.
  if (options.grammar) grammar();
  return () => {
    const ordinaryWords = fold(readSavedText(shipped("ordinary-words.txt")).replace(/#.*/g, "")).split(/\s+/);
    return {
      lexicons: compileLexicons({ features: features(), combinations: combinations(), advice: advice() }),
      grammar: grammar(),
      shares: new ShareList(shares(), new Set(ordinaryWords)),
    };
  };
}
