import { compileRegex } from "../../rdf/regex.ts";
import { glimpse, type Miss, quote, type Scene } from "./explanation.ts";

/** A part of a regex need not be one. Groups that it leaves open are closed. */
function search(pattern: string, source: string, flags = ""): RegExpExecArray | null {
  const brackets = pattern.replace(/\\.|\[(?:\\.|[^\]])*\]/g, "");
  const unclosed = brackets.split("(").length - brackets.split(")").length;
  try {
    return compileRegex(pattern + ")".repeat(Math.max(0, unclosed)), flags).exec(source);
  } catch {
    return null;
  }
}

export function explainRegex(pattern: string, { piece, whole, name }: Scene): Miss {
  const { source, text } = piece;
  const verdict = `the regex ${quote(pattern)} does not match ${name}`;
  const miss = (message: string, hint: string, reach: number): Miss => ({ step: "regex", message, hint, reach });
  const inOtherCase = search(pattern, source, "i");
  if (inOtherCase)
    return miss(`${verdict}, which has ${quote(inOtherCase[0])}`, "capitals count: write them as the page does", 0.9);
  if (search(pattern, text))
    return miss(
      `${verdict}: it matches the text, but a regex sees the source, ${glimpse(source)}`,
      "allow for the tags, entities and white space, or use <replace>, which sees the text",
      0.9,
    );
  const atoms =
    pattern.match(
      /(?:\\[pPu]\{[^}]*\}|\\u\w{4}|\\.|\[(?:\\.|[^\]])*\]|\((?:\?(?:<?[=!]|:|<\w+>))?|[^])(?:[*+?]|\{[\d,]+\})*/gu,
    ) ?? [];
  for (let length = atoms.length - 1; length > 0; length--) {
    const part = atoms.slice(0, length).join("");
    const found = /[(|]$|\(\?[^)]{0,2}$/.test(part.replace(/\\./g, "x")) ? null : search(part, source);
    if (!found?.[0]) continue;
    const end = found.index + found[0].length;
    const there = quote(source.slice(Math.max(found.index, end - 60), end + 40));
    const hint = `change ${quote(atoms.slice(length).join(""))} to fit what follows`;
    return miss(`the regex matches up to ${quote(part)}; ${name} has ${there}`, hint, (0.8 * length) / atoms.length);
  }
  if (piece !== whole && search(pattern, whole.source))
    return miss(
      `${verdict}, ${glimpse(source)}, but matches outside it`,
      "widen <rows> or the steps before the regex",
      0.1,
    );
  return miss(`${verdict}, ${glimpse(source)}`, "compare it with that source", 0);
}
