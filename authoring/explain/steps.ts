import type { Scope } from "../../engine/templates.ts";
import { isComputed } from "../../filters/keys/expression.ts";
import { runSteps } from "../../filters/keys/key.ts";
import { JsonPiece, type Piece } from "../../filters/keys/piece.ts";
import { keysIn, type Selector, type Steps } from "../../rdf/plan.ts";
import { explainCss } from "./css.ts";
import { isJson } from "./elsewhere.ts";
import { furthest, glimpse, listed, type Miss, type Scene } from "./explanation.ts";
import { explainJson } from "./json.ts";
import { explainMarkers } from "./markers.ts";
import { explainRegex } from "./regex.ts";
import { explainXPath } from "./xpath.ts";

/** Each step that was passed counts for more than any nearness within one. */
export const REACH = { select: 0, cut: 1, regex: 2, value: 3 };

export function explainSelector(selector: Selector, scene: Scene): Miss | undefined {
  const { piece, name } = scene;
  if (selector.kind === "json") return explainJson(selector.path, scene);
  const miss =
    selector.kind === "css"
      ? explainCss(selector.selector, selector.attribute, scene)
      : explainXPath(selector.expression, scene);
  const holdsMarkup = piece instanceof JsonPiece && typeof piece.value === "string";
  if (!isJson(piece) || holdsMarkup) return miss;
  return {
    step: selector.kind,
    message: `${name} is JSON, not markup: ${glimpse(piece.source)}`,
    hint: 'select with json="$.…"',
    reach: 0,
  };
}

/** Runs the select, cut and match steps as a run does, one more each time. Gives what they found, or why nothing. */
export function traceSteps(steps: Steps, limit: number, scene: Scene, scope: Scope, remove?: string): Piece[] | Miss {
  const { select, cut, regex } = steps;
  const run = (some: Omit<Steps, "replace">): Piece[] =>
    runSteps([scene.piece], { ...some, replace: [] }, limit, scope, select && remove);
  const failed = (reach: number, misses: (Miss | undefined)[]): Miss => {
    const miss = furthest(misses) ?? {
      step: "css",
      message: `${scene.name} has no element`,
      hint: "name one in the selector",
      reach: 0,
    };
    return { ...miss, reach: reach + miss.reach };
  };
  const scenesOf = (pieces: Piece[], name: string): Scene[] =>
    pieces.slice(0, 3).map((piece) => ({ ...scene, piece, name }));

  const selected = run({ select });
  if (isComputed(select) && selected.length === 0) {
    const result = scope.computed?.get(select);
    const nulls = keysIn(select.template).filter((reference) => (scope.key?.(reference) ?? null) === null);
    const cause =
      nulls.length > 0 ? `; these keys are null: ${listed(nulls.map(({ filter, key }) => `${filter}.${key}`))}` : "";
    const message = result instanceof Error ? `its expr fails: ${result.message}` : `its expr has no result${cause}`;
    const hint =
      result instanceof Error ? 'arithmetic needs keys of type="number"' : "mend those keys, or give it a default";
    return { step: "value", message, hint, reach: 0 };
  }
  if (select?.kind === "value" && select.header && selected.length === 0) {
    const message = `the response has no header "${select.header}"`;
    return { step: "value", message, hint: "check its name, which curl -i shows, or give it a default", reach: 0 };
  }
  if (select?.kind === "value" && selected.length === 0) {
    const message = `the keys that its value is made from are null: ${listed(keysIn(select.template).map(({ filter, key }) => `${filter}.${key}`))}`;
    return { step: "value", message, hint: "mend those keys first", reach: 0 };
  }
  if (select && select.kind !== "value" && selected.length === 0)
    return failed(REACH.select, [explainSelector(select, scene)]);
  const scenes = select ? scenesOf(selected, `what ${select.kind} selected`) : [scene];
  const marked = run({ select, cut });
  if (cut && marked.length === 0)
    return failed(
      REACH.cut,
      scenes.map((each) => explainMarkers(cut, each)),
    );
  const matched = runSteps([scene.piece], steps, limit, scope, remove);
  if (regex === undefined || matched.length > 0) return matched;
  return failed(
    REACH.regex,
    (cut ? scenesOf(marked, "the text between the markers") : scenes).map((each) => explainRegex(regex, each)),
  );
}
