// Decides whether a key is broken, and whether one of the candidates is surely what it meant.
import { asList, type Value } from "../../engine/values.ts";
import type { KeyPlan } from "../../rdf/plan.ts";
import { plural } from "../../services/text.ts";
import { shareOf } from "../samples.ts";
import { type Candidate, candidatesByPlace, candidatesByValue, smallEdits } from "./key-candidates.ts";
import { type Comparison, isPositional, KeyTrial } from "./key-trial.ts";
import { fillOf, type Pair, type Row } from "./records.ts";
import { essenceOf, kinship as kinshipOf } from "./similarity.ts";

export type KeyVerdict =
  | { kind: "sound" }
  | { kind: "mended"; key: KeyPlan; evidence: string }
  /** `doubtful`: it has no value today, but it seldom had one. */
  | { kind: "broken" | "doubtful"; reason: string };

/** A few records may have been edited since. */
const LEAST_AGREEMENT = 0.8;
const LEAST_KINSHIP = 0.75;
/** Below this, a column holds another kind of thing than it did. */
const OTHER_KIND = 0.5;
/** By how much the best place must beat the next one, where no value can tell. */
const LEAST_LEAD = 0.15;

const fillOfColumn = (column: Value[]): number => shareOf(column, (value) => asList(value).length > 0);

export function judgeKey(comparison: Comparison, key: KeyPlan): KeyVerdict {
  const trial = new KeyTrial(comparison, key);
  const { filled, fillBefore } = trial;
  if (fillBefore === 0) return { kind: "sound" };
  const agreement = filled.length > 0 ? trial.agreement(key) : 0;
  if (agreement === 1) return { kind: "sound" };

  const fill = fillOf(comparison.present, key.id);
  const isLost =
    filled.length > 0 ? shareOf(filled, ({ present }) => present.values[key.id] === null) > 0 : fill <= fillBefore / 2;
  const kinship = trial.kinship(trial.column(key));
  const strays = filled.length > 0 && trial.strays(key) >= 0.5;
  // Prices and counts change. A key that still reads the same kind of thing, and no neighbour's value, is left alone.
  const isSameKind =
    kinship >= OTHER_KIND || Math.min(fill * comparison.present.length, fillBefore * comparison.known.length) < 3;
  if (!isLost && !strays && (isSameKind || agreement >= LEAST_AGREEMENT) && !hasGrown(trial)) return { kind: "sound" };

  const byValue = filled.length > 0 ? chooseByValue(trial, agreement) : undefined;
  if (byValue) return byValue;
  const hasFallen =
    filled.length > 0 ? shareOf(filled, ({ present }) => present.values[key.id] === null) >= 0.5 : isLost;
  const isOther = (strays && agreement < LEAST_AGREEMENT) || (!isSameKind && agreement < 0.5);
  if (!hasFallen && !isOther) return { kind: "sound" };
  const isInRecord = ({ known, present }: Pair): boolean =>
    trial.essenceIn(known).length > 3 && essenceOf(present.piece.text, "text").includes(trial.essenceIn(known));
  if (shareOf(filled, isInRecord) >= 0.5)
    return {
      kind: "broken",
      reason: "its known values are still there, but no one selector finds them in every record",
    };
  const byPlace = chooseByPlace(trial);
  if (typeof byPlace !== "string") return byPlace;
  const what = hasFallen ? "" : "it now reads something else, but ";
  const values =
    filled.length > 0
      ? `its known values are not in their ${plural(filled.length, "record")} today`
      : "no record that had a value is still there";
  return {
    kind: fillBefore * comparison.present.length < 3 && fillBefore < 1 && filled.length === 0 ? "doubtful" : "broken",
    reason: `${what}${values}, and ${byPlace}`,
  };
}

/** It reads more, or less, than it did, as when a wrapper has come between its markers. */
function hasGrown(trial: KeyTrial): boolean {
  return (
    shareOf(trial.filled, ({ known, present }) => {
      const [before, now] = [trial.essenceIn(known), essenceOf(present.values[trial.key.id], trial.key.type)];
      const [shorter = "", longer = ""] = [before, now].sort((a, b) => a.length - b.length);
      // One more digit is only another number.
      return shorter.length > 3 && longer.includes(shorter) && /[^\d.,]/.test(longer.replace(shorter, ""));
    }) >= 0.5
  );
}

function chooseByValue(trial: KeyTrial, current: number): KeyVerdict | undefined {
  const { filled, fillBefore } = trial;
  // A whole page often has a value in several places, of which only one is the field.
  const strangeness = filled[0]?.known.isPage ? 14 : 4;
  const priceOf = ({ cost, resemblance }: Candidate): number => cost + strangeness * (1 - resemblance);
  const edits = smallEdits(trial);
  const isEnough = edits.some(({ key }) => trial.agreement(key, 1) === 1);
  // In a list, one known value cannot tell a selector that counts from one that is right by chance.
  const mayCount = filled.length > 1 || filled[0]?.known.isPage;
  const others = isEnough
    ? []
    : candidatesByValue(trial).filter(({ key }) => (mayCount || !isPositional(key)) && !trial.splitsPage(key));
  let best: { candidate: Candidate; agreement: number; price: number } | undefined;
  for (const candidate of [...edits, ...others].sort((a, b) => priceOf(a) - priceOf(b))) {
    if (best?.agreement === 1 && priceOf(candidate) >= best.price) break;
    const agreement = trial.agreement(candidate.key, best?.agreement ?? LEAST_AGREEMENT);
    if (agreement <= current) continue;
    // The new records are the test of whether it is the same field, and not the same text by chance.
    const column = trial.column(candidate.key);
    const price =
      priceOf(candidate) + 12 * Math.abs(fillOfColumn(column) - fillBefore) + 6 * (1 - trial.kinship(column));
    if (!best || agreement > best.agreement || price < best.price) best = { candidate, agreement, price };
  }
  if (!best) return undefined;
  const { candidate, agreement } = best;
  // One short value, such as a 0, is found in many places.
  const isTelling =
    new Set(filled.map(({ known }) => trial.essenceIn(known))).size > 1 ||
    filled.some(({ known }) => Buffer.byteLength(trial.essenceIn(known)) > 3);
  if (!isTelling && candidate.resemblance < 0.5) return undefined;
  // Where it misses, it must not have taken a neighbour's value for its own.
  if (agreement < 1 && trial.strays(candidate.key) >= 0.5) return undefined;
  const same = filled.filter(
    ({ known, present }) => essenceOf(trial.read(candidate.key, present), trial.key.type) === trial.essenceIn(known),
  ).length;
  return {
    kind: "mended",
    key: candidate.key,
    evidence:
      same > 0
        ? `it gives ${same} of ${plural(filled.length, "known value")} again`
        : "it gives nearly the known text again",
  };
}

/** Gives why not, if it cannot. */
function chooseByPlace(trial: KeyTrial): KeyVerdict | string {
  const { key, comparison, fillBefore, sample } = trial;
  const textOf = (column: Value[]): string => JSON.stringify(column.map((value) => essenceOf(value, key.type)));
  const columnOf = (rows: Row[], id: string): Value[] => rows.map(({ values }) => values[id] ?? null);
  const settled = comparison.filter.keys.filter(
    ({ id }) => id === key.id || kinshipOf(columnOf(comparison.known, id), columnOf(sample, id)) >= OTHER_KIND,
  );
  const taken = new Set(settled.map(({ id }) => textOf(columnOf(sample, id))));
  const ranked = [...smallEdits(trial), ...candidatesByPlace(trial)]
    .map((candidate) => ({ candidate, column: trial.column(candidate.key) }))
    .filter(({ column }) => !taken.has(textOf(column)) && Math.abs(fillOfColumn(column) - fillBefore) <= 0.35)
    .map((each) => ({ ...each, kinship: trial.kinship(each.column) }))
    .filter(
      ({ candidate, kinship }) =>
        kinship >= LEAST_KINSHIP - (candidate.isRenaming ? 0.15 : 0) &&
        trial.strays(candidate.key) < 0.5 &&
        !trial.wasOther(candidate.key),
    )
    .map((each) => ({ ...each, score: each.kinship + each.candidate.resemblance / 2 - each.candidate.cost / 100 }))
    .sort((a, b) => b.score - a.score);
  const [best] = ranked;
  if (!best || best.candidate.resemblance < 0.3) return "nothing there now looks like them";
  const differs = ({ column }: typeof best): boolean =>
    shareOf(
      [...column.keys()],
      (at) =>
        column[at] !== null &&
        best.column[at] !== null &&
        textOf([column[at] ?? null]) !== textOf([best.column[at] ?? null]),
    ) > 0.1;
  if (ranked.some((other) => best.score - other.score < LEAST_LEAD && differs(other)))
    return "several places look equally like them";
  return {
    kind: "mended",
    key: best.candidate.key,
    evidence: "no known value is left, but its place and the form of its values are as before; check the rows",
  };
}
