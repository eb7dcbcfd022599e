import { expand, type Scope } from "../../engine/templates.ts";
import { asText, type Value } from "../../engine/values.ts";
import { descendantsOf, isElement } from "../../filters/html/nodes.ts";
import { convert, type ValueContext } from "../../filters/keys/convert.ts";
import { limitOf, passes, runSteps } from "../../filters/keys/key.ts";
import { JsonPiece, NodePiece, type Piece } from "../../filters/keys/piece.ts";
import { isDateType, isNumberType } from "../../rdf/key-types.ts";
import type { KeyPlan, Steps } from "../../rdf/plan.ts";
import { startTagOf } from "./elements.ts";
import { RENDER } from "./elsewhere.ts";
import { furthest, glimpse, type Miss, quote, type Scene, setting } from "./explanation.ts";
import { REACH, traceSteps } from "./steps.ts";

/** Attributes that hold what an element without text has to say. */
const TELLING = ["content", "value", "datetime", "src", "href", "title", "alt"];

/** Why a key found no value in one row. Of a key and its `<or>`s, the one that came nearest is explained. */
export function explainKey(key: KeyPlan, scene: Scene, scope: Scope, around: ValueContext): Miss | undefined {
  const limit = limitOf(key);
  const misses = key.attempts.map((steps) => {
    const found = traceSteps(steps, limit, scene, scope, key.remove);
    if (!Array.isArray(found)) return found;
    const whole = runSteps([scene.piece], steps, Infinity, scope);
    return found[0] && explainValue(key, steps, found[0], whole, around);
  });
  const miss = furthest(misses);
  return miss && key.attempts.length > 1
    ? { ...miss, message: `none of its ${key.attempts.length} ways gives a value; the nearest: ${miss.message}` }
    : miss;
}

/** Why what the steps found came to nothing. `all` is every match, with nothing removed. */
function explainValue(key: KeyPlan, steps: Steps, piece: Piece, all: Piece[], around: ValueContext): Miss | undefined {
  const miss = (step: Miss["step"], message: string, hint: string, further = 0): Miss => ({
    step,
    message,
    hint,
    reach: REACH.value + further,
  });
  // An address that leads nowhere is still shown as it was written.
  const lenient: ValueContext = { ...around, resolve: (link) => around.resolve(link) ?? link, warn: () => undefined };
  const kind = isNumberType(key.type) ? "number" : isDateType(key.type) ? "date" : "other";
  const isConverted = kind !== "other" || key.type === "boolean" || key.type === "json";
  const unconverted = { ...key, type: isConverted ? "text" : key.type } as const;
  const textAfter = (replacements: number, from = piece): string =>
    asText(convert(from, unconverted, steps.replace.slice(0, replacements), lenient));

  const text = textAfter(steps.replace.length);
  if (text === "" && textAfter(0) === "") {
    if (key.remove !== undefined && all[0] && textAfter(0, all[0]))
      return miss(
        "remove",
        `${setting("remove", key.remove)} drops all of ${glimpse(all[0].text)}`,
        "make it match less",
      );
    return miss(
      lastStepOf(steps),
      ...describeEmpty(
        steps,
        piece,
        all.find((other) => textAfter(0, other)),
      ),
    );
  }
  if (text === "") {
    const at = steps.replace.findIndex((_, index) => textAfter(index + 1) === "");
    return miss(
      "replace",
      `<replace ${setting("regex", steps.replace[at]?.regex ?? "")}> leaves nothing of ${quote(textAfter(at))}`,
      'make it match less, or keep a group: with="$1"',
      1,
    );
  }
  let warning = "";
  if (convert(piece, key, steps.replace, { ...around, warn: (_, message) => (warning = message) }) !== null)
    return undefined;
  const [, reason, cure] = /^is null for ".*", (.*?)(?:; (.*))?$/s.exec(warning) ?? [];
  const noun = key.type === "url" || key.type === "file" ? "http(s) address" : key.type;
  const hints = {
    number: "select the element that holds the number, or leave out type",
    date: 'set format, such as format="dd/MM/yyyy", or select the element that holds the date',
    other: /^javascript:/i.test(text)
      ? "take the address out of it with regex"
      : 'read an address that starts with http, or set type="text"',
  };
  const message = reason ? `it is null for ${quote(text)}, ${reason}` : `it found ${quote(text)}, which is no ${noun}`;
  return miss("type", message, cure && cure !== "set format" ? cure : hints[kind], 2);
}

function lastStepOf({ select, cut, regex }: Steps): Miss["step"] {
  return regex !== undefined ? "regex" : cut ? "end" : (select?.kind ?? "input");
}

function describeEmpty(
  { select, cut, regex }: Steps,
  piece: Piece,
  later: Piece | undefined,
): [message: string, hint: string] {
  if (later)
    return [
      `its first match is empty; a later one is ${glimpse(later.text)}`,
      'make it match only that one, or take them all with join=" "',
    ];
  if (piece instanceof JsonPiece)
    return [
      `the value there is ${quote(JSON.stringify(piece.value))}`,
      "add an <or> with another member, or a default",
    ];
  if (regex !== undefined)
    return [
      "the regex matches, but its first group is empty",
      "put the group around the value; write (?:…) for other brackets",
    ];
  if (cut)
    return [
      `there is no text between the markers${piece.source.trim() ? `, only ${glimpse(piece.source)}` : ""}`,
      "move the markers, or add a later end marker",
    ];
  if (!(piece instanceof NodePiece) || !isElement(piece.node))
    return ["what it found is empty", "read another attribute, or add a default"];
  const message = `it matches ${startTagOf(piece.node)}, which has no text`;
  for (const element of [piece.node, ...descendantsOf(piece.node)]) {
    const attribute = [...TELLING, ...Object.keys(element.attribs).filter((name) => name.startsWith("data-"))].find(
      (name) => element.attribs[name],
    );
    const inner = element === piece.node ? "" : ` ${element.name}`;
    if (attribute)
      return [
        message,
        select?.kind === "css"
          ? `try ${setting("css", `${select.selector}${inner}@${attribute}`)}`
          : `read the attribute @${attribute}`,
      ];
  }
  return [message, `if a script fills it in, try \`json\` on the script's data, or \`render\`: ${RENDER}`];
}

/** Which of a key's conditions drops a row with this value. */
export function explainDrop(key: KeyPlan, value: Value, scope: Scope): Miss | undefined {
  const open = { ...key, required: false, keep: undefined, drop: undefined, min: undefined, max: undefined };
  const step = (["required", "keep", "drop", "min", "max"] as const).find(
    (name) => !passes({ ...open, [name]: key[name] }, value, scope),
  );
  if (step === undefined) return undefined;
  const shown = value === null ? "null" : quote(asText(value));
  const condition = key[step];
  const written = setting(step, Array.isArray(condition) ? expand(condition, scope) : String(condition));
  const hint = value === null ? "give the key a value, or a default" : `change ${step} if such rows are wanted`;
  return { step, message: `${written} refuses ${shown}`, hint, reach: 0 };
}
