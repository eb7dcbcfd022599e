import { analyse, type Analysis, type Fields } from "../document.ts";
import { fold } from "../text/fold.ts";
import { mergeVariants } from "../text/tokens.ts";

/** In how many of a batch's documents each word and each Chinese character occurs, as JSON objects for SQLite. */
export interface Tally {
  words: string;
  /** By code unit. Under 0 is the number of documents. */
  characters: string;
}

export interface Analysed {
  analyses: Analysis[];
  tally: Tally;
}

const FIRST_UNSPACED = 0xe00;

export function analyseAll(batch: Fields[]): Analysed {
  const analyses = batch.map(analyse);
  return { analyses, tally: { words: wordCounts(analyses), characters: characterCounts(batch) } };
}

export function wordCounts(analyses: Analysis[]): Tally["words"] {
  const words = new Map<string, { count: number }>();
  for (const analysis of analyses)
    for (const word of analysis.words ? analysis.words.split(" ") : []) {
      const known = words.get(word);
      if (known) known.count++;
      else words.set(word, { count: 1 });
    }
  // In order, so that SQLite visits each page of the table once.
  const entries = [...words.keys()].sort().map((word) => `${JSON.stringify(word)}:${words.get(word)?.count}`);
  return `{${entries.join()}}`;
}

/** From the text and not from an analysis, so that a removal can count again cheaply. */
export function characterCounts(documents: Iterable<Fields>): Tally["characters"] {
  const [counts, lastSeen] = [new Uint32Array(0x10000), new Uint32Array(0x10000)];
  const codes = [0];
  for (const fields of documents) {
    const document = (counts[0] = (counts[0] as number) + 1);
    for (const text of Object.values(fields)) {
      const folded = mergeVariants(fold(text));
      for (let at = 0; at < folded.length; at++) {
        const code = folded.charCodeAt(at);
        if (code < FIRST_UNSPACED || lastSeen[code] === document) continue;
        lastSeen[code] = document;
        if ((counts[code] = (counts[code] as number) + 1) === 1) codes.push(code);
      }
    }
  }
  return `{${codes.map((code) => `"${code}":${counts[code]}`).join()}}`;
}
