import { asList } from "../../engine/values.ts";
import { takeKey } from "../../filters/keys/key.ts";
import type { KeyPlan, Steps } from "../../rdf/plan.ts";
import { isJson } from "../explain/elsewhere.ts";
import { spread } from "../samples.ts";
import type { KeyTrial } from "./key-trial.ts";
import { markersAround } from "./markers.ts";
import type { Pair, PresentRow } from "./records.ts";
import { essenceOf, sameness } from "./similarity.ts";
import { attributeRead, type Spot, type Way, waysTo } from "./spots.ts";
import { loosened, renamed, settingsOf } from "./steps.ts";

export interface Candidate {
  key: KeyPlan;
  cost: number;
  /** Of its element to the one that the key read. */
  resemblance: number;
  isRenaming?: boolean;
}

const MODEL_ROWS = 3;
const SPOTS_A_ROW = 5;
const MOST_SPOTS_COMPARED = 120;

/** The key with nothing changed but the names that the site has changed. */
export function renaming({ key, comparison }: KeyTrial): Candidate {
  const renames = comparison.renames();
  const attempts = key.attempts.map((steps) => renamed(steps, renames));
  return {
    key: { ...key, attempts, remove: key.remove && renames.apply(key.remove) },
    cost: 0,
    resemblance: 1,
    isRenaming: true,
  };
}

/** The smallest edits. They keep all that the key's author knew of the site. */
export function smallEdits(trial: KeyTrial): Candidate[] {
  const first = renaming(trial);
  return [first, { ...first, cost: 1, key: { ...first.key, attempts: first.key.attempts.map(loosened) } }];
}

function candidatesFrom(trial: KeyTrial, ways: (Way & { resemblance: number })[]): Candidate[] {
  const { key } = renaming(trial);
  const distinct = new Map(
    ways.sort((a, b) => b.cost - a.cost).map((way) => [JSON.stringify(settingsOf(way.steps)), way]),
  );
  return [...distinct.values()].map(({ steps, ...rest }) => ({
    ...rest,
    key: { ...key, attempts: key.attempts.with(0, steps) },
  }));
}

/** What the key does after it has found its place; and the same without the steps that read the old markup. */
function restsOf({ steps, comparison }: KeyTrial): Omit<Steps, "select">[] {
  const { select, cut, regex, replace } = renamed(steps, comparison.renames());
  const own = { cut: select && cut, regex, replace };
  return (own.cut ?? regex) === undefined ? [own] : [own, { replace }];
}

function valueAt(
  { key, comparison }: KeyTrial,
  row: PresentRow,
  { piece }: Spot,
  rest: Omit<Steps, "select">,
  remove: string | undefined,
): string {
  const maker = row.workpiece.makerFor(comparison.filter);
  const one = { ...key, attempts: [rest], array: false, join: undefined, default: undefined, remove };
  return essenceOf(takeKey(one, [piece], maker.scopeOf(row.values), maker.around(key)).value, key.type);
}

/** Ways to the places where today's page has the values that are known. */
export function candidatesByValue(trial: KeyTrial): Candidate[] {
  const { key, steps } = trial;
  const { remove } = renaming(trial).key;
  const attribute = attributeRead(steps);
  const isCostly = key.type === "date" || key.type === "number";
  const ways = spread(trial.filled, MODEL_ROWS).flatMap((pair) => {
    const { known, present } = pair;
    const [first = ""] = asList(known.values[key.id]).flatMap((value) =>
      key.join ? String(value).split(key.join) : value,
    );
    const wanted = [essenceOf(first, key.type), trial.essenceIn(known)];
    const spots = trial
      .spotsIn(present)
      .filter(({ piece }) => !isCostly || (piece.text.length < 400 && /\p{N}|day|天/u.test(piece.text)));
    const found = restsOf(trial).flatMap((rest, rank) =>
      spots
        .map((spot) => ({
          spot,
          same: Math.max(...wanted.map(sameness.bind(undefined, valueAt(trial, present, spot, rest, remove)))),
        }))
        .filter(({ same }) => same > 0)
        .map(({ spot, same }) => ({
          spot,
          resemblance: same * trial.resemblance(spot.element, known) * (spot.attribute === attribute ? 1 : 0.3),
        }))
        // Of an element and its wrappers, the innermost comes first.
        .reverse()
        .sort((a, b) => b.resemblance - a.resemblance)
        .slice(0, SPOTS_A_ROW)
        .flatMap(({ spot, resemblance }) =>
          waysTo(spot, present.piece, steps, rest).map((way) => ({ ...way, cost: way.cost + rank, resemblance })),
        ),
    );
    return [...found, ...waysToStretch(trial, pair)];
  });
  return candidatesFrom(trial, ways);
}

/** For a value that is only a part of an element's text, or of a script. */
function waysToStretch(
  { key, steps, comparison }: KeyTrial,
  { known, present }: Pair,
): (Way & { resemblance: number })[] {
  const maker = known.workpiece.makerFor(comparison.filter);
  const uncleaned: KeyPlan = {
    ...key,
    type: "raw",
    attempts: [{ ...steps, regex: steps.cut ? undefined : steps.regex, replace: [] }],
  };
  const written =
    known.piece && takeKey(uncleaned, [known.piece], maker.scopeOf(known.values), maker.around(key)).pieces[0]?.source;
  const stretch = written?.trim() ?? String(asList(known.values[key.id])[0]);
  const { source } = present.piece;
  const places: number[] = [];
  for (
    let at = source.indexOf(stretch);
    stretch && at >= 0 && places.length < SPOTS_A_ROW;
    at = source.indexOf(stretch, at + 1)
  )
    places.push(at);
  if (isJson(present.piece) && steps.select) return [];
  return places
    .flatMap((at) => markersAround(source, at, at + stretch.length, steps.cut))
    .map(({ cut, cost }) => ({
      steps: { cut, regex: steps.cut && steps.regex, replace: steps.replace },
      cost: cost + (steps.select ? 9 : 0.5),
      resemblance: 0.5,
    }));
}

/** Ways to every place in today's rows that reads as the key does, for when no value is left to look for. */
export function candidatesByPlace(trial: KeyTrial): Candidate[] {
  const { steps } = trial;
  const [attribute, [rest = steps]] = [attributeRead(steps), restsOf(trial)];
  const ways = spread(trial.sample, 2).flatMap((row) =>
    trial
      .spotsIn(row)
      .filter((spot) => spot.path !== undefined || spot.attribute === attribute)
      .map((spot) => ({ spot, resemblance: trial.resemblance(spot.element) }))
      .sort((a, b) => b.resemblance - a.resemblance)
      .slice(0, MOST_SPOTS_COMPARED)
      .filter(({ spot }) => valueAt(trial, row, spot, rest, undefined) !== "")
      .slice(0, 25)
      .flatMap(({ spot, resemblance }) =>
        waysTo(spot, row.piece, steps, rest)
          .sort((a, b) => a.cost - b.cost)
          .slice(0, 2)
          .map((way) => ({ ...way, resemblance })),
      ),
  );
  return candidatesFrom(trial, ways);
}
