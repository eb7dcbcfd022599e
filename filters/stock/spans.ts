import { AhoCorasick } from "@monyone/aho-corasick";

export interface Span {
  start: number;
  end: number;
}

export interface Hit<Entry> extends Span {
  entry: Entry;
}

export const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;
export const byPosition = (a: Span, b: Span): number => a.start - b.start || b.end - a.end;

/** Of spans that overlap, keeps the longest, and on a tie the one listed first. The result is in text order. */
export function longestWins<Found extends Span>(spans: Found[]): Found[] {
  if (spans.length < 2) return spans;
  const kept: Found[] = [];
  for (const span of spans.sort((a, b) => b.end - b.start - (a.end - a.start)))
    if (!kept.some((other) => overlap(span, other))) kept.push(span);
  return kept.sort(byPosition);
}

/** Finds every occurrence of some terms in one pass. */
export class TermFinder<Entry> {
  readonly #automaton: AhoCorasick;

  constructor(readonly entries: ReadonlyMap<string, Entry>) {
    this.#automaton = new AhoCorasick([...entries.keys()]);
  }

  /** Overlapping occurrences are all given. */
  find(text: string, offset = 0): Hit<Entry>[] {
    return this.#automaton.matchInText(text).map(({ begin, end, keyword }) => ({
      start: begin + offset,
      end: end + offset,
      entry: this.entries.get(keyword) as Entry,
    }));
  }
}

/** A regular expression from pieces: in each `${…}`, a list of words between spaces becomes a choice among them. */
export function pattern(source: TemplateStringsArray, ...lists: string[]): RegExp {
  const choices = lists.map((list) => {
    const words = list.trim().split(/\s+/);
    return `(?:${words.sort((a, b) => b.length - a.length).join("|")})`;
  });
  return new RegExp(String.raw(source, ...choices));
}
