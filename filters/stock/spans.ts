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

interface TrieNode<Entry> {
  entry: Entry | undefined;
  next: Map<number, TrieNode<Entry>> | undefined;
}

/**
 * Finds every occurrence of some terms. They are a few characters long and most characters start none, so a plain
 * trie is enough. With @monyone/aho-corasick, matching took almost half of the time for a comment.
 */
export class TermFinder<Entry> {
  readonly #byFirstUnit = new Array<TrieNode<Entry> | undefined>(0x10000).fill(undefined);

  constructor(readonly entries: ReadonlyMap<string, Entry>) {
    for (const [term, entry] of entries) {
      let node = (this.#byFirstUnit[term.charCodeAt(0)] ??= { entry: undefined, next: undefined });
      for (let at = 1; at < term.length; at++) {
        const child = node.next?.get(term.charCodeAt(at)) ?? { entry: undefined, next: undefined };
        (node.next ??= new Map()).set(term.charCodeAt(at), child);
        node = child;
      }
      node.entry = entry;
    }
  }

  /** In the order of their starts, overlapping ones included. */
  find(text: string, offset = 0): Hit<Entry>[] {
    const hits: Hit<Entry>[] = [];
    for (let start = 0; start < text.length; start++) {
      let node = this.#byFirstUnit[text.charCodeAt(start)];
      // The M头 of ODM头部 is no word.
      if (node && start > 0 && /^[A-Z]{2}/.test(text.slice(start - 1, start + 1))) continue;
      for (let end = start + 1; node; end++) {
        if (node.entry !== undefined) hits.push({ start: start + offset, end: end + offset, entry: node.entry });
        node = end < text.length ? node.next?.get(text.charCodeAt(end)) : undefined;
      }
    }
    return hits;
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
