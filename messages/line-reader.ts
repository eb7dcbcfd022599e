import { mayHold, PLACEHOLDER, type Template } from "./template.ts";

interface Reading {
  text: string;
  /** The letters of English that the catalogue explains. The reading with the most is taken. */
  score: number;
  /** It ends in a user's text, to which whatever follows a comma or a space belongs too. */
  isOpen: boolean;
  /** It begins with something that the catalogue does not know. */
  isPrefixed?: boolean;
}

const FULL_WIDTH: Record<string, string> = { ";": "；", ",": "，", ":": "：" };
const HAN = /[“”\u2e80-\u9fff\uff00-\uff60]/;
/** Messages hold scraped text, which must not make one slow. Past this, the rest of a line stays English. */
const MOST_STEPS = 200_000;
const MOST_DEPTH = 200;
/** Of two readings that explain as much, the one with fewer pieces reads better. */
const COST_OF_A_PIECE = 0.1;

/** Finds out which templates a line of English was made of, and makes it again of their translations. */
export class LineReader {
  readonly #templates: Template[];
  readonly #isQuoted: Uint8Array;
  readonly #readings = new Map<number, Reading>();
  #steps = 0;
  #depth = 0;

  /** `words` are too likely to be names, so they are translated only where one is all that a message has. */
  constructor(
    private readonly line: string,
    templates: Template[],
    private readonly words: ReadonlyMap<string, string>,
  ) {
    this.#templates = templates.filter(({ literals }) => literals.every((literal) => line.includes(literal)));
    this.#isQuoted = new Uint8Array(line.length + 1);
    const quotations = line.split('"').length % 2 === 1 ? /"[^"]*"|`[^`]*`/g : /`[^`]*`/g;
    for (const { index, 0: quoted } of line.matchAll(quotations))
      this.#isQuoted.fill(1, index + 1, index + quoted.length);
  }

  translate(): string {
    return this.#message(0, this.line.length).text;
  }

  /** A message may bring along the punctuation that joins it to the one before. */
  #message(from: number, to: number): Reading {
    const text = this.line.slice(from, to);
    const [lead = "", mark = ""] = /^([;,:](?= ))?\s*/.exec(text) ?? [];
    const start = from + lead.length;
    const end = Math.max(start, from + text.trimEnd().length);
    const word = this.words.get(this.line.slice(start, end));
    const inner = word === undefined ? this.#series(start, end) : { text: word, score: end - start, isOpen: false };
    return inner.score > 0 ? { ...inner, text: (FULL_WIDTH[mark] ?? "") + inner.text } : this.#untranslated(from, to);
  }

  /** One template, or several that punctuation joins. */
  #series(from: number, to: number): Reading {
    const key = from * (this.line.length + 1) + to;
    const known = this.#readings.get(key);
    if (known) return known;
    if (this.#depth > MOST_DEPTH) return this.#untranslated(from, to);
    // A template that is nearly all placeholder could otherwise lead back here for ever.
    this.#readings.set(key, this.#untranslated(from, to));
    this.#depth++;
    let best = this.#single(from, to);
    for (const { index, 0: joint } of this.line.slice(from, to).matchAll(/[;:,]? /g)) {
      if (this.#steps++ > MOST_STEPS) break;
      const joined = this.#joined(from, from + index, joint, to);
      // A placeholder that ends the English may lie amid the Chinese, so on a tie the next message stays out of it.
      const winsTie =
        joined?.isPrefixed === false && joint === "; " && this.#series(from + index + joint.length, to).score > 0;
      if (joined && joined.score > best.score - (winsTie ? COST_OF_A_PIECE / 2 : 0)) best = joined;
    }
    this.#depth--;
    this.#readings.set(key, best);
    return best;
  }

  #joined(from: number, at: number, joint: string, to: number): Reading | undefined {
    if (this.#isQuoted[at]) return undefined;
    const next = at + joint.length;
    // Some messages end in the mark that leads on to the next.
    const lead = joint === " " ? undefined : this.#single(from, next - 1);
    const head = this.#single(from, at);
    const isLead = lead !== undefined && !lead.isOpen && lead.score > head.score;
    const isFirm = isLead || /[;:]/.test(joint) || (joint === " " && this.line[next] === "(");
    const left = isLead ? lead : head;
    if (!isFirm && (left.score === 0 || left.isOpen)) return undefined;
    // What begins as a message does is that message, however much of the user's text in it looks like others.
    if (left.score === 0 && this.#begins(from, next)) return undefined;
    const right = this.#series(next, to);
    if (!isFirm && (right.score === 0 || right.isPrefixed)) return undefined;
    const isSpaced =
      !isLead && !(HAN.test(left.text.slice(-1)) && HAN.test(right.text.charAt(0))) && right.text[0] !== "（";
    const between = isLead ? "" : (FULL_WIDTH[joint.charAt(0)] ?? (isSpaced ? " " : ""));
    return {
      text: left.text + between + right.text,
      score: left.score + right.score,
      isOpen: right.isOpen,
      isPrefixed: left.score === 0,
    };
  }

  #begins(from: number, to: number): boolean {
    return this.#templates.some(
      ({ literals: [first], kinds }) => kinds.length === 1 && first === this.line.slice(from, to),
    );
  }

  #single(from: number, to: number): Reading {
    let best = this.#untranslated(from, to);
    for (const template of this.#templates) {
      const { literals, kinds, translation, letters } = template;
      const [first = "", last = ""] = [literals[0], literals.at(-1)];
      if (!this.line.startsWith(first, from) || !this.line.endsWith(last, to)) continue;
      const values = this.#values(template, 0, from + first.length, to);
      const score = values ? scoreOf(values) + letters - COST_OF_A_PIECE : 0;
      if (!values || score <= best.score) continue;
      const text = filled(translation, values);
      best = { text, score, isOpen: last === "" && kinds.length > 0 && values.at(-1)?.isOpen === true };
    }
    return best;
  }

  /** The best way to fill a template's placeholders, from one of them on. */
  #values(template: Template, index: number, from: number, to: number): Reading[] | undefined {
    const [kind, literal = ""] = [template.kinds[index], template.literals[index + 1]];
    if (kind === undefined) return from === to ? [] : undefined;
    const isLast = index === template.kinds.length - 1;
    let best: Reading[] | undefined;
    for (let end = isLast ? to - literal.length : from; end >= from && end + literal.length <= to; end++) {
      end = this.line.indexOf(literal, end);
      if (end < 0 || end + literal.length > to || (!isLast && this.#steps++ > MOST_STEPS)) break;
      const isBoundary = literal !== "" || end === from || end === to || /[ ;,:]/.test(this.line.charAt(end));
      const value = this.line.slice(from, end);
      if (!isBoundary || this.#isQuoted[from] !== this.#isQuoted[end] || !mayHold(kind, value)) continue;
      const rest = this.#values(template, index + 1, end + literal.length, to);
      if (!rest) continue;
      const text = kind === "list" && value === "none" ? (this.words.get(value) ?? value) : value;
      const isMessage = kind === "message" || kind === "known";
      const own = isMessage ? this.#message(from, end) : { text, score: 0, isOpen: kind === "text" || kind === "list" };
      if (kind === "known" && own.score === 0) continue;
      const gain = best ? own.score + scoreOf(rest) - scoreOf(best) : 1;
      // Of two placeholders side by side, the second is mostly empty.
      if (gain > 0 || (gain === 0 && literal === "")) best = [own, ...rest];
    }
    return best;
  }

  #untranslated(from: number, to: number): Reading {
    return { text: this.line.slice(from, to), score: 0, isOpen: to > from };
  }
}

/** A translated value that begins with a Latin letter or a digit is set apart from the Chinese before it. */
function filled(translation: string, values: Reading[]): string {
  return translation.replace(PLACEHOLDER, (_, index: string, _kind: string, at: number) => {
    const { text = "", score = 0 } = values[Number(index)] ?? {};
    return score > 0 && /^\p{sc=Han}[a-z\d]/iu.test(translation.charAt(at - 1) + text) ? ` ${text}` : text;
  });
}

function scoreOf(readings: Reading[]): number {
  return readings.reduce((sum, { score }) => sum + score, 0);
}
