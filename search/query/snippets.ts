import { fold } from "../text/fold.ts";
import { eachRun, isUnspaced, mergeVariants, partsOf, stem, withoutRunEnds } from "../text/tokens.ts";

interface Span {
  start: number;
  end: number;
  needle: string;
}

const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };
const SNIPPET_LENGTH = { unspaced: 100, spaced: 200 };
/** A long text is read a part at a time, up to the first part with a match. */
const PART_LENGTH = 6000;

const escape = (text: string): string =>
  text.replace(/[\s\p{Cc}]+/gu, " ").replace(/[&<>"']/g, (character) => ESCAPES[character] as string);

/** Makes HTML in which everything is escaped, and the only tags are the `<mark>`s around the query's words. */
export class Highlighter {
  readonly #stems = new Set<string>();
  readonly #runs = new Set<string>();

  constructor(phrases: string[][]) {
    for (const phrase of phrases) {
      let run = "";
      for (const token of withoutRunEnds(phrase)) {
        const [first = "", second] = token;
        if (second && run.endsWith(first)) run += second;
        else {
          this.#runs.add(run);
          run = isUnspaced(token) ? token : "";
          if (!run) this.#stems.add(token);
        }
      }
      this.#runs.add(run);
    }
    this.#runs.delete("");
  }

  whole(text: string): string {
    return marked(text, this.#spans(text), 0, text.length);
  }

  /** The passage with the most different words of the query, from the first of the texts that has any. */
  snippet(texts: string[]): string {
    for (const text of texts)
      for (let from = 0; from < text.length; from += PART_LENGTH - SNIPPET_LENGTH.spaced) {
        const spans = this.#spans(text.slice(from, from + PART_LENGTH), from);
        if (spans.length > 0) return passage(text, spans);
      }
    return passage(texts[0] ?? "", []);
  }

  #spans(text: string, shift = 0): Span[] {
    const origins: number[] = [];
    const folded = mergeVariants(fold(text, origins));
    const spans: Span[] = [];
    const add = (needle: string, at: number, length: number): number =>
      spans.push({ needle, start: shift + (origins[at] as number), end: shift + (origins[at + length] as number) });
    for (const run of this.#runs) for (let at = -1; (at = folded.indexOf(run, at + 1)) >= 0;) add(run, at, run.length);
    if (this.#stems.size > 0)
      eachRun(folded, (run, at, isRun) => {
        let start = at;
        for (const part of isRun ? [] : partsOf(run)) {
          if (this.#stems.has(stem(part))) add(stem(part), start, part.length);
          start += part.length;
        }
      });
    return spans.sort((a, b) => a.start - b.start);
  }
}

function passage(text: string, spans: Span[]): string {
  const isDense = /[\u2e80-\ud7a3]/.test(text.slice(spans[0]?.start ?? 0, (spans[0]?.end ?? 0) + 20));
  const length = SNIPPET_LENGTH[isDense ? "unspaced" : "spaced"];
  const lead = length / 5;
  let best = { start: 0, variety: 0 };
  spans.forEach(({ start }, index) => {
    const near = spans.slice(index, index + 30).filter(({ end }) => end <= start + length - lead);
    const variety = new Set(near.map(({ needle }) => needle)).size;
    if (variety > best.variety) best = { start, variety };
  });
  const start = edgeNear(text, Math.max(0, Math.min(best.start - lead, text.length - length)));
  const end = edgeNear(text, Math.min(text.length, start + length));
  return `${start > 0 ? "…" : ""}${marked(text, spans, start, end).trim()}${end < text.length ? "…" : ""}`;
}

/** Moves a cut to the end of the word or character that it falls in. */
function edgeNear(text: string, at: number): number {
  return at === 0 ? 0 : at + (/^(?:[\udc00-\udfff]|[a-z\d]{1,15})/i.exec(text.slice(at, at + 15))?.[0].length ?? 0);
}

function marked(text: string, spans: Span[], from: number, to: number): string {
  let [html, at] = ["", from];
  for (const span of spans) {
    const [start, end] = [Math.max(span.start, at), Math.min(span.end, to)];
    if (start >= end) continue;
    html += `${escape(text.slice(at, start))}<mark>${escape(text.slice(start, end))}</mark>`;
    at = end;
  }
  return (html + escape(text.slice(at, to))).replaceAll("</mark><mark>", "");
}
