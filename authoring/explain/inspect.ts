// Runs on a worker thread, after a trial's extraction and on the very pieces that it read.
import { limitOf } from "../../filters/keys/key.ts";
import { Markup, type Piece } from "../../filters/keys/piece.ts";
import { divideIntoRows } from "../../filters/keys/rows.ts";
import type { Sighting } from "../../filters/page/extractor.ts";
import type { OpenPage } from "../../filters/page/open-page.ts";
import type { Draft } from "../../filters/page/row-maker.ts";
import type { FilterPlan, KeyPlan } from "../../rdf/plan.ts";
import { spread } from "../samples.ts";
import { isJson } from "./elsewhere.ts";
import { furthest, type Miss, type Scene, within } from "./explanation.ts";
import { explainDrop, explainKey } from "./key.ts";
import { Locator } from "./locator.ts";
import { explainFollow, explainPage, explainRows } from "./rows.ts";

const ROWS_EXPLAINED = 4;
const EXPLANATION_TIMEOUT_MS = 2000;
const MOST_ROWS_LOCATED = 500;

/** What one filter made of one page, besides its rows. */
export interface Inspection {
  filter: string;
  /** Candidates for rows, before any was dropped. */
  contexts: number;
  rows?: Miss;
  page?: Miss;
  follow?: Miss;
  /** By key: in how many contexts it found something, and why not in another. */
  keys: Record<string, { found: number; miss?: Miss }>;
  drops: { key: string; count: number; miss: Miss }[];
  /** The numbers of the elements that were matched. None for a page that is not HTML. */
  elements?: { rows: number[]; page: number[]; keys: Record<string, number[]> };
}

/** One candidate for a row. A class makes its rows in its own way, so they all have its input for their scene. */
interface Case {
  draft: Draft;
  scene: Scene;
  sighting: Sighting;
}

export function inspect(sightings: Sighting[], page: OpenPage): Inspection[] {
  const locator = isHtml(page) ? attempt(() => new Locator(page.piece)) : undefined;
  return [...new Set(sightings.map(({ filter }) => filter))].map((filter) =>
    inspectFilter(
      filter,
      sightings.filter((sighting) => sighting.filter === filter),
      page,
      locator,
    ),
  );
}

/** A PDF or an Office file, known by its first bytes, is not even decoded. */
export function isHtml(page: OpenPage): boolean {
  if (/^(25504446|504b0304|d0cf11e0)/.test(Buffer.from(page.bytes.subarray(0, 4)).toString("hex"))) return false;
  const { piece } = page;
  return piece instanceof Markup && piece.form === "page" && !isJson(piece) && /<[a-z]/i.test(piece.source);
}

/** An explanation that fails, or takes long, must not cost the trial its rows. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return within(EXPLANATION_TIMEOUT_MS, work);
  } catch (error) {
    if (process.env.SLUICE_DEBUG) throw error;
    return undefined;
  }
}

function inspectFilter(filter: FilterPlan, sightings: Sighting[], page: OpenPage, locator?: Locator): Inspection {
  const inspection: Inspection = { filter: filter.id, contexts: 0, keys: {}, drops: dropsIn(filter, sightings) };
  const cases: Case[] = [];
  const barren: Omit<Case, "draft">[] = [];
  for (const sighting of sightings) {
    const inputs = sighting.inputs.map((input) => input ?? page.piece);
    const name = sighting.inputs[0] ? "its input" : "the page";
    const scenes = inputs.flatMap((whole) => {
      const pieces = divideIntoRows(filter, whole).map(({ piece }) => piece);
      if (pieces.length === 0) barren.push({ scene: { piece: whole, whole, name }, sighting });
      return pieces.map((piece) => ({ piece, whole, name: piece === whole ? name : "the row" }));
    });
    for (const [index, draft] of sighting.drafts.entries()) {
      const scene = filter.class ? scenes[0] : scenes[index];
      if (scene) cases.push({ draft, scene, sighting });
    }
    if (
      filter.class &&
      sighting.drafts.length === 0 &&
      scenes.length > 0 &&
      !sighting.result.requests &&
      sighting.result.matched === 0 &&
      !filter.sink
    )
      inspection.rows = {
        step: "class",
        message: `the class "${filter.class.name}" gave no row`,
        hint: "check that the page is of the kind that the class reads",
        reach: 0,
      };
  }
  inspection.contexts = cases.length;
  const explainBarren = (explain: (scene: Scene, sighting: Sighting) => Miss | undefined): Miss | undefined =>
    furthest(spread(barren, ROWS_EXPLAINED).map(({ scene, sighting }) => attempt(() => explain(scene, sighting))));
  if (filter.rows)
    inspection.rows ??= explainBarren((scene, { maker }) => explainRows(filter, scene, maker.scopeOf({})));
  for (const key of filter.keys) inspection.keys[key.id] = inspectKey(filter, key, cases);
  const [opener] = filter.keys;
  if (opener && !filter.rows && cases.length === 0)
    inspection.keys[opener.id] = {
      found: 0,
      miss: explainBarren((scene, { maker }) => explainKey(opener, scene, maker.scopeOf({}), maker.around(opener))),
    };

  const [first] = sightings;
  const readsPage = first?.inputs.length === 1 && !first.inputs[0];
  if (first && (readsPage || filter.request.render?.capture !== undefined))
    Object.assign(inspection, inspectWaysOn(first, page));
  if (locator)
    inspection.elements = attempt(() =>
      locate(
        filter,
        cases.filter(
          ({ draft, sighting }) => sighting.drafts.length <= 1 || !filter.class || draft === sighting.drafts[0],
        ),
        page.piece,
        locator,
      ),
    );
  return inspection;
}

function inspectKey(filter: FilterPlan, key: KeyPlan, cases: Case[]): Inspection["keys"][string] {
  const isMissing = ({ draft, scene, sighting: { maker } }: Case): boolean =>
    draft.values[key.id] === null ||
    (key.default !== undefined && !key.refinesClass && !maker.finds(key, draft, scene.piece));
  const missing = cases.filter(isMissing);
  // A heading or a spacer between the rows lacks every key, and says little about any.
  const telling = missing.some(({ draft }) => draft.isFound) ? missing.filter(({ draft }) => draft.isFound) : missing;
  const found = cases.length - missing.length;
  if (found > 0 && !telling[0]?.draft.isFound) return { found };
  if (key.refinesClass && missing.length > 0)
    return {
      found,
      miss: {
        step: "class",
        message: `the class "${filter.class?.name}" gave no value, or the key's steps left none`,
        hint: "try it without the <key>",
        reach: 0,
      },
    };
  const misses = spread(telling, ROWS_EXPLAINED).map(({ draft, scene, sighting: { maker } }) =>
    attempt(() => explainKey(key, scene, maker.scopeOf(draft.values), maker.around(key))),
  );
  return { found, miss: furthest(misses) };
}

function dropsIn(filter: FilterPlan, sightings: Sighting[]): Inspection["drops"] {
  const drops = new Map<string, Inspection["drops"][number]>();
  for (const { refused, maker } of sightings) {
    for (const { values } of refused) {
      for (const key of filter.keys) {
        const miss = explainDrop(key, values[key.id] ?? null, maker.scopeOf(values));
        if (!miss) continue;
        const drop = drops.get(`${key.id} ${miss.step}`) ?? { key: key.id, count: 0, miss };
        drops.set(`${key.id} ${miss.step}`, { ...drop, count: drop.count + 1 });
        break;
      }
    }
  }
  return [...drops.values()];
}

function inspectWaysOn(
  { filter: { page: pager, follow }, result, maker }: Sighting,
  page: OpenPage,
): Pick<Inspection, "page" | "follow"> {
  const scene = (): Scene => ({ piece: page.piece, whole: page.piece, name: "the page" });
  const goesOn = result.form !== undefined || result.next?.some((next) => next !== page.url);
  return {
    page: pager && !goesOn ? attempt(() => explainPage(pager, scene(), maker.scopeOf({}))) : undefined,
    follow: follow && result.links?.length === 0 ? attempt(() => explainFollow(follow, scene())) : undefined,
  };
}

function locate(filter: FilterPlan, all: Case[], page: Piece, locator: Locator): Inspection["elements"] {
  const cases = all.slice(0, MOST_ROWS_LOCATED);
  const wholes = [...new Set(cases.map(({ scene }) => scene.whole))];
  locator.place(wholes, page);
  for (const whole of wholes)
    locator.place(
      cases.flatMap(({ scene }) => (scene.whole === whole ? scene.piece : [])),
      whole,
    );
  const ofKey = (key: KeyPlan, { scene }: Case): number[] =>
    key.attempts
      .map((steps) => locator.ofSteps(steps, scene.piece, limitOf(key)))
      .find((numbers) => numbers.length > 0) ?? [];
  const keys = filter.keys.filter(({ refinesClass }) => !refinesClass);
  return {
    rows: [...new Set(cases.flatMap(({ scene }) => (scene.piece === page ? [] : locator.ofRow(scene.piece))))],
    page: filter.page && "pick" in filter.page ? locator.ofSteps(filter.page.pick, page, Infinity) : [],
    keys: Object.fromEntries(keys.map((key) => [key.id, [...new Set(cases.flatMap((each) => ofKey(key, each)))]])),
  };
}
