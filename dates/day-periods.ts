// The words by which a language tells three at night from three in the afternoon.
import { cached } from "./cache.ts";
import { foldWord } from "./calendar-words.ts";
import { anyOf, plainSpelling } from "./spelling.ts";

interface DayPeriods {
  /** The hours, from 0 to 23, that each phrase is used for. */
  hours: Map<string, number[]>;
  /** The phrases as they are written. */
  spellings: Set<string>;
  before: RegExp;
  after: RegExp;
}

const periodsOf = cached((language): DayPeriods => {
  const hours = new Map<string, number[]>();
  const spellings = new Set<string>();
  for (const dayPeriod of [undefined, "long", "short"] as const) {
    const format = new Intl.DateTimeFormat(language, { hour: "numeric", hour12: true, dayPeriod, timeZone: "UTC" });
    for (let hour = 0; hour < 24; hour++) {
      const part = format.formatToParts((hour + 0.5) * 3_600_000).find(({ type }) => type === "dayPeriod");
      const phrase = foldWord(plainSpelling(part?.value ?? ""));
      spellings.add(plainSpelling(part?.value ?? ""));
      if (phrase) hours.set(phrase, [...(hours.get(phrase) ?? []), hour]);
    }
  }
  const phrase = `(${anyOf(hours.keys())}\\.?)`;
  return { hours, spellings, before: new RegExp(`${phrase} ?$`, "i"), after: new RegExp(`^ ?${phrase}`, "i") };
});

export interface Period {
  /** Undefined if the languages disagree. */
  hour: number | undefined;
  /** How many characters it takes from the text before the time, and from the text after it. */
  before: number;
  after: number;
}

/** What a phrase beside a time makes of an hour from 0 to 12. */
export function periodBeside(hour: number, before: string, after: string, languages: string[]): Period | undefined {
  const found = languages.flatMap((language): Period[] => {
    const periods = periodsOf(language);
    // The "em" of "10:30 em Lisboa" is no Swedish afternoon.
    const phrase = periods.after.exec(after);
    const following = /^[a-z]{2}$/.test(phrase?.[1] ?? "") && /^ ?.. (?!.*tid)\p{L}\p{Ll}/u.test(after) ? null : phrase;
    const match = following ?? periods.before.exec(before);
    const used = periods.hours.get(foldWord(match?.[1] ?? ""));
    const written = match?.[1] ?? "";
    // Short ones are other words too: the Finnish "ip." is not the IP of an address.
    if (!match || !used || (/^(?![ap]m)[a-z]{2,3}\.?$/i.test(written) && !periods.spellings.has(written))) return [];
    const distance = (candidate: number): number =>
      Math.min(...used.map((other) => Math.min((candidate - other + 24) % 24, (other - candidate + 24) % 24)));
    const [early, late] = [hour % 12, (hour % 12) + 12];
    const chosen = distance(early) === distance(late) ? undefined : distance(early) < distance(late) ? early : late;
    return [{ hour: chosen, before: following ? 0 : match[0].length, after: following?.[0].length ?? 0 }];
  });
  const size = (period: Period): number => period.after * 100 + period.before;
  const [best, ...others] = found.sort((a, b) => size(b) - size(a));
  const isDisputed = others.some((other) => best && size(other) === size(best) && other.hour !== best.hour);
  return best && (isDisputed ? { ...best, hour: undefined } : best);
}
