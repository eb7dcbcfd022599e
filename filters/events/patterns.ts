import { fieldsOf, isSameDay } from "../../dates/calendar.ts";
import { groupBy, shapeOf } from "../outline/runs.ts";
import { type Clue, headingOf } from "./clue.ts";
import { whenAt } from "./detail.ts";
import { nameAt } from "./names.ts";
import type { FoundEvent } from "./found-event.ts";
import type { EventPage } from "./page.ts";
import { LIKELY } from "./place.ts";
import { likeness, trimMarks } from "./text.ts";
import { startDayOf } from "./when.ts";

/**
 * What surrounds an element of an event: the markup that opens its leaf; the text of the leaf before, or else its
 * number among the leaves with that markup; and the characters to its left and right within the leaf.
 */
export type Delimiters = [markup: string, after: string | number, left: string, right: string];

type Part = "name" | "day" | "time" | "place";

/** The delimiters that gave a listed event's elements on one page, or those that several pages agree on. */
export type Patterns = Record<Part, Delimiters[]>;

const MIN_SUPPORT = 2;
const MAX_OCCURRENCES = 3;
const MAX_TEXT = 300;
const MAX_CONTEXT = 40;

/** Finds and applies delimiters on one page. */
export class PatternReader {
  readonly #byMarkup: Map<string, Clue[]>;

  constructor(private readonly page: EventPage) {
    this.#byMarkup = groupBy(page.clues, markupOf);
  }

  /** Locates a listed event on its own page. Gives nothing unless its name and its day are there. */
  induce(event: FoundEvent): Patterns | undefined {
    const clues = this.page.clues.filter(({ text }) => text.length <= MAX_TEXT);
    const content = clues.filter(({ isChrome }) => !isChrome);
    const around = (found: Clue[], value = ""): Delimiters[] =>
      found.slice(0, MAX_OCCURRENCES).flatMap((clue) => this.#delimit(clue, value));
    const names = content.filter(({ text }) => text.includes(event.name) || likeness(text, event.name) >= 0.7);
    const day = fieldsOf(event.day);
    const place = event.place?.text ?? "";
    const patterns = {
      name: around(
        names.sort((a, b) => Number(!headingOf(a)) - Number(!headingOf(b))),
        event.name,
      ),
      day: around(content.filter((clue) => isSameDay(startDayOf(clue) ?? { month: 0, day: 0 }, day))),
      time: around(content.filter(({ times }) => times.some(({ minutes }) => minutes === event.time))),
      place: around(place ? clues.filter(({ text }) => text.includes(place) && !text.includes(event.name)) : [], place),
    };
    return patterns.name.length > 0 && patterns.day.length > 0 ? patterns : undefined;
  }

  apply(patterns: Patterns): { event: FoundEvent; name: Clue; day: Clue } | undefined {
    const first = (part: Part, test: (clue: Clue) => unknown = () => true): { clue: Clue; text: string } | undefined =>
      patterns[part].map((delimiters) => this.#find(delimiters)).find((found) => found && test(found.clue));
    const [name, day] = [first("name", ({ rest }) => rest), first("day", startDayOf)];
    if (!name || !day) return undefined;
    const time = first("time", ({ times }) => times.length)?.clue.times.find(({ role }) => role !== "doors");
    const when = whenAt(
      this.page,
      day.clue,
      this.page.clues.slice(Math.max(0, day.clue.index - 10), day.clue.index + 20),
      time,
    );
    const text = name.text === trimMarks(name.clue.text) ? nameAt(this.page, name.clue) : name.text;
    const written = first("place", ({ rest }) => rest)?.text;
    const place = written ? { text: written, score: LIKELY } : undefined;
    return (
      when && {
        event: { name: text, ...when, place, url: this.page.url, found: "pattern" },
        name: name.clue,
        day: day.clue,
      }
    );
  }

  #delimit(clue: Clue, value: string): Delimiters[] {
    const markup = markupOf(clue);
    const at = value ? clue.text.indexOf(value) : -1;
    const left =
      at < 0 ? "" : (/(?:\p{L}{1,2}|\P{L})\P{L}{0,2}$/u.exec(clue.text.slice(0, at).replace(/.*\d/, ""))?.[0] ?? "");
    const right = at < 0 ? "" : (/^\s*\S/.exec(clue.text.slice(at + value.length))?.[0] ?? "");
    const contexts = [this.#textBefore(clue), this.#byMarkup.get(markup)?.indexOf(clue) ?? 0];
    return contexts
      .map((after): Delimiters => [markup, after, left, right])
      .filter((each) => this.#find(each)?.clue === clue);
  }

  #find([markup, after, left, right]: Delimiters): { clue: Clue; text: string } | undefined {
    const clues = this.#byMarkup.get(markup) ?? [];
    const clue = typeof after === "number" ? clues[after] : clues.find((each) => this.#textBefore(each) === after);
    const from = clue?.text.indexOf(left) ?? -1;
    if (!clue || from < 0 || clue.text.length > MAX_TEXT) return undefined;
    const tail = clue.text.slice(from + left.length);
    const text = trimMarks(right ? (tail.split(right)[0] ?? "") : tail);
    return text ? { clue, text } : undefined;
  }

  #textBefore({ index, label }: Clue): string {
    return (label || (this.page.clues[index - 1]?.text ?? "")).slice(-MAX_CONTEXT);
  }
}

function markupOf({ box }: Clue): string {
  return [box.parent?.parent, box.parent, box]
    .map((each) => (each ? shapeOf(each).slice(0, MAX_CONTEXT) : ""))
    .join(">");
}

/** The delimiters that several pages support, the best supported first. */
export function supported(samples: Patterns[]): Patterns {
  const agreed = (part: Part): Delimiters[] =>
    [
      ...groupBy(
        samples.flatMap((sample) => sample[part]),
        (delimiters) => JSON.stringify(delimiters),
      ).values(),
    ]
      .filter(({ length }) => length >= MIN_SUPPORT)
      .sort((a, b) => b.length - a.length)
      .flatMap((same) => same.slice(0, 1));
  return { name: agreed("name"), day: agreed("day"), time: agreed("time"), place: agreed("place") };
}
