import { selectCss } from "../../filters/html/css.ts";
import { selectJson, textOfJson } from "../../filters/keys/json.ts";
import { NodePiece } from "../../filters/keys/piece.ts";
import { plural } from "../../services/text.ts";
import { isObject, memberStep, valuesIn } from "../selectors/json.ts";
import { glimpse, listed, type Miss, quote, type Scene, setting } from "./explanation.ts";
import { nearest } from "./nearest.ts";
import { jsonSteps } from "./paths.ts";

export function explainJson(path: string, scene: Scene): Miss {
  const { json } = scene.piece;
  if (json === undefined) return explainNoJson(path, scene);
  const steps = jsonSteps(path);
  const failing = steps.findIndex((_, at) => selectJson(steps.slice(0, at + 1).join(""), json).length === 0);
  // A path that leads to an empty list is taken for the list's items.
  if (failing < 0)
    return {
      step: "json",
      message: `${quote(path)} is an empty list`,
      hint: "check the request: the site sent no items",
      reach: 0.9,
    };
  const [head, step = "", tail] = [steps.slice(0, failing).join(""), steps[failing], steps.slice(failing + 1).join("")];
  const verdict =
    head === "$"
      ? `${quote(head + step)} matches nothing in ${scene.name}`
      : `${quote(head)} matches, ${quote(step)} does not`;
  const miss = (detail: string, hint: string): Miss => ({
    step: "json",
    message: `${verdict}; ${detail}`,
    hint,
    reach: (0.8 * failing) / steps.length,
  });
  const cure = (other: string): string => `try ${setting("json", other)}`;

  const reached = selectJson(head, json);
  const [value = null] = reached;
  const name = /^\.+([^.[*]+)$|^\[["'](.+)["']\]$/.exec(step)?.slice(1).join("");
  if (Array.isArray(value)) {
    const detail = `it is a list of ${plural(value.length, "item")}`;
    if (value.length === 0) return miss(detail, "check the request: the site sent no items");
    if (name === undefined)
      return miss(`${detail}, the first ${glimpse(textOfJson(value[0] ?? null))}`, "change the index or the condition");
    if (selectJson(`${head}[*]${step}`, json).length > 0) return miss(detail, cure(`${head}[*]${step}${tail}`));
  }
  const members = reached.flat().flatMap((item) => (isObject(item) ? Object.keys(item) : []));
  const detail =
    members.length > 0
      ? `the members there are: ${listed(members)}`
      : `the value there is ${glimpse(JSON.stringify(value))}`;
  if (name === undefined) return miss(detail, "name one of its members");
  const elsewhere = valuesIn(json).find((found) => found.path.endsWith(memberStep(name)));
  if (elsewhere) return miss(detail, cure(elsewhere.path + tail));
  const [guess] = nearest(name, members);
  if (guess) return miss(detail, cure(head + memberStep(guess) + tail));
  if (typeof value === "string" && /^\s*[[{]/.test(value))
    return miss("it is a string that holds JSON", "take the string in one filter, and read it in a filter below");
  const repeated = steps.findLastIndex(
    (_, at) => at > failing && selectJson(`$${steps.slice(at).join("")}`, json).length > 0,
  );
  if (repeated > 0) return miss(`\`$\` is ${scene.name}`, cure(`$${steps.slice(repeated).join("")}`));
  return miss(detail, "name one of the members that are there");
}

function explainNoJson(path: string, { piece, name }: Scene): Miss {
  const message = `${name} is no JSON: it begins ${glimpse(piece.source)}`;
  const { node, tree } = piece.anchor;
  for (const script of selectCss("script", node, false)) {
    const { json, source } = new NodePiece(script, tree);
    if (json === undefined || selectJson(path, json).length === 0) continue;
    const lead = source.slice(0, source.search(/[[{]/)).trim().split("\n").at(-1)?.slice(-40);
    const tag = tree.source
      .slice(0, tree.source.indexOf(source))
      .slice(-200)
      .replace(/^[^]*(?=<script)/i, "");
    return {
      step: "json",
      message: `${message}; the data is only in a script`,
      hint: `narrow the input first: <rows ${setting("start", lead || tag)} json="…"/>`,
      reach: 0.5,
    };
  }
  const hint = /^\s*[[{]/.test(piece.source)
    ? "it is cut off or malformed; check the end marker, if there is one"
    : "select with css or xpath, or narrow the input to the JSON with <rows start>";
  return { step: "json", message, hint, reach: 0 };
}
