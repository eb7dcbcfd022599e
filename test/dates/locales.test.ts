// Whatever `Intl` writes is read back as the same value or refused, never as another.
import fc from "fast-check";
import { expect, test } from "vitest";
import { readDate } from "../../dates/read-date.ts";
import { numberOf } from "../../filters/keys/read-value.ts";

const LOCALES = (
  "en-US en-GB en-IN en-CA de-DE de-CH fr-FR fr-CA es-ES es-MX pt-BR pt-PT it-IT nl-NL sv-SE da-DK nb-NO fi-FI pl-PL " +
  "cs-CZ hu-HU ro-RO bg-BG ru-RU uk-UA el-GR tr-TR hr-HR lt-LT ca-ES ar-EG he-IL fa-IR hi-IN bn-BD th-TH vi-VN id-ID " +
  "ms-MY ja-JP ko-KR zh-CN zh-TW"
).split(" ");
const ZONES = ["UTC", "Asia/Shanghai", "Europe/Berlin", "America/New_York", "Asia/Kolkata"];
const NOW = Date.UTC(2026, 2, 10, 4);
const RUNS = 1000;

/** `trial` gives the text, what was read and the right value. A page may or may not declare its language. */
function check(arbitraries, trial, leastRead) {
  const samples = fc.sample(fc.record({ locale: fc.constantFrom(...LOCALES), ...arbitraries }), {
    seed: 17,
    numRuns: RUNS,
    unbiased: true,
  });
  const results = samples.map((sample) => ({ locale: sample.locale, ...trial(sample) }));
  const read = results.filter(({ value }) => value !== undefined);
  expect(read.filter(({ value, right }) => value !== right)).toEqual([]);
  expect(read.length / results.length).toBeGreaterThanOrEqual(leastRead);
}

const instants = {
  seconds: fc.integer({ min: Date.UTC(2000, 0) / 1000, max: Date.UTC(2036, 0) / 1000 }),
  timeZone: fc.constantFrom(...ZONES),
  dateStyle: fc.constantFrom("full", "long", "medium", "short"),
  timeStyle: fc.constantFrom("full", "long", "medium", "short", undefined),
};

function readInstant({ locale, seconds, timeZone, dateStyle, timeStyle }, language) {
  const instant = (timeStyle === "short" ? seconds - (seconds % 60) : seconds) * 1000;
  const text = new Intl.DateTimeFormat(locale, { dateStyle, timeStyle, timeZone }).format(instant);
  const { value } = readDate(text, { now: NOW, language });
  if (timeStyle === "full" || timeStyle === "long")
    return { text, value: value && (/[+-]\d\d:\d\d$/.test(value) ? Date.parse(value) : value), right: instant };
  const wall = new Date(instant).toLocaleString("sv", { timeZone }).replace(" ", "T");
  return { text, value, right: timeStyle ? wall : wall.slice(0, 10) };
}

test("instants, on a page that declares its language", () => {
  check(instants, (sample) => readInstant(sample, sample.locale), 0.95);
});

test("instants, on a page that declares none", () => {
  check(instants, (sample) => readInstant(sample, ""), 0.75);
});

test("spans of time before and after the clock", () => {
  const spans = {
    amount: fc.integer({ min: -59, max: 59 }).filter(Boolean),
    unit: fc.constantFrom("second", "minute", "hour", "day", "week"),
    style: fc.constantFrom("long", "short"),
    numeric: fc.constantFrom("always", "auto"),
    isDeclared: fc.boolean(),
  };
  const SECONDS = { second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 };
  const trial = ({ locale, amount, unit, style, numeric, isDeclared }) => {
    const text = new Intl.RelativeTimeFormat(locale, { style, numeric }).format(amount, unit);
    const { value } = readDate(text, { now: NOW, timezone: "UTC", language: isDeclared ? locale : "" });
    const right = new Date(NOW + amount * SECONDS[unit] * 1000).toISOString();
    return { text, value, right: SECONDS[unit] < 86_400 ? right.replace(".000Z", "+00:00") : right.slice(0, 10) };
  };
  check(spans, trial, 0.95);
});

test("amounts", () => {
  const amounts = {
    digits: fc.integer({ min: -999_999_999, max: 999_999_999 }),
    size: fc.integer({ min: 0, max: 6 }),
    options: fc.oneof(
      fc.constantFrom(
        {},
        { maximumFractionDigits: 0 },
        { notation: "compact" },
        { notation: "compact", compactDisplay: "long" },
      ),
      fc.record({
        style: fc.constant("currency"),
        currency: fc.constantFrom("USD", "EUR", "CNY", "JPY", "CHF", "SEK", "BRL", "INR"),
        currencyDisplay: fc.constantFrom("symbol", "narrowSymbol", "code"),
        currencySign: fc.constantFrom("standard", "accounting"),
      }),
    ),
  };
  const trial = ({ locale, digits, size, options }) => {
    const whole = Math.trunc(digits / 10 ** size);
    const isRound = options.currency === "JPY" || options.maximumFractionDigits === 0;
    const right = (options.notation ? Number(whole.toPrecision(2)) : isRound ? whole : whole / 100) + 0;
    const text = new Intl.NumberFormat(locale, options).format(right);
    const value = numberOf(text, undefined, true, { language: () => locale, warn: () => undefined });
    return { text, value: value ?? undefined, right };
  };
  check(amounts, trial, 0.95);
});
