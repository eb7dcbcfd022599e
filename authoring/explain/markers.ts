import { distance } from "fastest-levenshtein";
import { findMarked } from "../../filters/keys/markers.ts";
import type { Markers } from "../../rdf/plan.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { emptyShell, hiddenIn, RENDER } from "./elsewhere.ts";
import { type Miss, quote, type Scene, setting } from "./explanation.ts";

const MOST_PLACES_COMPARED = 2000;
/** How far past the point where a marker and the page part they may meet again. */
const LONGEST_GAP = 200;

const occurs = (marker: string, source: string): boolean => findMarked(source, { start: marker }, 1).length > 0;

export function explainMarkers({ start = "", end = "" }: Markers, scene: Scene): Miss {
  const { piece, whole, name } = scene;
  const [opened] = findMarked(piece.source, { start }, 1);
  if (opened) {
    const miss = explainMarker("end", end, piece.source.slice(opened.valueStart), "what follows the start marker");
    const isCutShort = piece !== whole && findMarked(whole.source, { start, end }, 1).length > 0 && miss.reach < 0.5;
    const hint = isCutShort
      ? `${name} ends before the end marker comes: choose a nearer one, or leave it out`
      : miss.hint;
    return { ...miss, hint, reach: 0.5 + miss.reach / 2 };
  }
  if (piece !== whole && occurs(start, whole.source)) {
    const hint =
      name === "the row"
        ? "widen <rows>; without <rows>, put first the key that comes first in the page"
        : "markers see only the inside of what was selected: leave out the selector, or select an element around it";
    return { step: "start", message: `the start marker ${quote(start)} occurs, but not in ${name}`, hint, reach: 0.45 };
  }
  const miss = explainMarker("start", start, piece.source, name);
  // Markers see scripts too, so only one that is meant for an element can be looking in the wrong place.
  const words = /<\w|class=/.test(start) ? (start.match(/[\p{L}\d_-]{3,}/gu) ?? []) : [];
  const remark =
    miss.reach < 1
      ? (words.map((word) => hiddenIn(whole, word)).find(Boolean) ??
        (miss.reach < 0.5 && piece === whole ? emptyShell(whole) : undefined))
      : undefined;
  if (remark)
    return {
      ...miss,
      message: `the start marker ${quote(start)} does not occur; ${remark.message}`,
      hint: remark.hint,
      reach: 0.4,
    };
  return { ...miss, reach: miss.reach * 0.4 };
}

/** Its reach is 1 where the marker is only spelt differently from the page. */
function explainMarker(step: "start" | "end", marker: string, source: string, name: string): Miss {
  const units = marker.match(/\(\*\)|[^]/gu) ?? [];
  const matched = units
    .slice(
      0,
      longest(units.length, (length) => occurs(units.slice(0, length).join(""), source)),
    )
    .join("");
  const verdict =
    matched.trim().length > 1
      ? `the ${step} marker matches up to ${quote(matched.slice(-100))}`
      : `the ${step} marker ${quote(marker)} does not occur in ${name}`;
  const cure = (other: string): string => `try ${setting(step, other)}`;

  const respelt = respell(marker, source);
  if (respelt !== undefined) {
    const isEscaped = /\\["/u]/.test(respelt);
    const message = `${verdict}; ${isEscaped ? "this text is only in a script, as" : "the page has"} ${quote(respelt)}`;
    const spelling = respelt.replace(/\s*\n\s*/g, "(*)");
    return {
      step,
      message,
      hint: isEscaped ? `try \`json\` on the script's data, or \`render\`: ${RENDER}` : cure(spelling),
      reach: 1,
    };
  }
  const [known, rest] = [matched.split("(*)").at(-1) ?? "", marker.slice(matched.length).split("(*)")[0] ?? ""];
  const lead = matched.slice(0, matched.length - known.length);
  const at = nearestPlace(source, known, rest, lead ? (findMarked(source, { start: lead }, 1)[0]?.valueStart ?? 0) : 0);
  const reach = (0.9 * matched.length) / marker.length;
  const copy = "copy the marker from the page's source, not from a browser's inspector";
  if (at === undefined)
    return { step, message: `${verdict}${step === "end" ? `, which is ${quote(source)}` : ""}`, hint: copy, reach };
  const ahead = source.slice(at + known.length, at + known.length + LONGEST_GAP);
  // The marker's last characters are what the value comes after, so the page is quoted up to the same ones.
  const meets = Array.from(rest, (_, from) => rest.slice(from)).find(
    (ending) => ahead.includes(ending) && /^\W|.../.test(ending),
  );
  const shown =
    known +
    (meets === undefined
      ? ahead.slice(0, Math.max(rest.length, 20))
      : ahead.slice(0, ahead.indexOf(meets) + meets.length));
  const other = lead + shown + marker.slice(matched.length + rest.length);
  const hint =
    meets === undefined ? copy : `${cure(other.replace(/\s*\n\s*/g, "(*)"))}, with (*) for any part that varies`;
  return { step, message: `${verdict}; the page has ${quote(shown, 200)}`, hint, reach };
}

/** The greatest length, up to `most`, that holds. All shorter ones hold too. */
function longest(most: number, holds: (length: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (holds(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The marker as the page writes it, if they differ only in case, white space, quotes or escapes. */
function respell(marker: string, source: string): string | undefined {
  const spellings: Record<string, string> = {
    '"': String.raw`\s*(?:\\?["']|&quot;)?`,
    "'": String.raw`\s*(?:\\?["']|&#39;)?`,
    "&": "&(?:amp;)?",
    "=": String.raw`\s*=\s*`,
    "/": String.raw`\\?/`,
    "<": String.raw`(?:<|&lt;|\\u003c)`,
    ">": String.raw`\s*/?(?:>|&gt;|\\u003e)`,
  };
  const spell = (character: string, at: number, all: string[]): string => {
    if (/\s/.test(character)) return String.raw`(?:\s|&nbsp;)*`;
    // A quote that ends the marker is what tells class="title" from class="title new".
    if (/["']/.test(character) && at === all.length - 1) return String.raw`(?:\\?["']|&quot;)`;
    const code = character.charCodeAt(0);
    const foreign = String.raw`(?:${character}|\\u${code.toString(16).padStart(4, "0")}|&#${code};|&\w+;)`;
    return (
      (at > 0 && all[at - 1] === ">" ? String.raw`\s*` : "") +
      (spellings[character] ?? (code > 127 ? foreign : escapeRegex(character)))
    );
  };
  const parts: string[] = [];
  let from = 0;
  for (const part of marker.trim().split("(*)")) {
    const pattern = new RegExp(
      Array.from(part.replace(/\s+/g, " "), (character, at) =>
        spell(character, at, Array.from(part.replace(/\s+/g, " "))),
      )
        .join("")
        .replace(/^\\s\*/, ""),
      "gi",
    );
    pattern.lastIndex = from;
    const found = pattern.exec(source);
    if (!found) return undefined;
    parts.push(found[0]);
    from = found.index + found[0].length;
  }
  return parts.join("(*)") || undefined;
}

/** Of the places where the matching part occurs, the one that goes on most like the marker. */
function nearestPlace(source: string, known: string, rest: string, from: number): number | undefined {
  if (known.trim().length < 2) return undefined;
  let best: { at: number; cost: number } | undefined;
  for (
    let at = source.indexOf(known, from), seen = 0;
    at >= 0 && seen < MOST_PLACES_COMPARED;
    at = source.indexOf(known, at + 1), seen++
  ) {
    const ahead = source.slice(at + known.length, at + known.length + rest.length + 20);
    const cost = distance(rest, ahead) - ahead.length + distance(rest, ahead.slice(0, rest.length));
    if (cost < (best?.cost ?? Infinity)) best = { at, cost };
  }
  return best?.at;
}
