import fc from "fast-check";
import { expect, test } from "vitest";
import { findMarked } from "../../../filters/keys/markers.ts";

const textOf = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength });
const stretch = textOf(["a", "b", ".", "\n"], 2);
const marker = fc.array(stretch, { minLength: 1, maxLength: 3 }).map((stretches) => stretches.join("(*)"));

/** The same thing said as a backtracking regex. */
function oracle(text, start, end) {
  const pattern = (marker) => marker.replaceAll(".", "\\.").replaceAll("\n", "\\r?\\n").replaceAll("(*)", "[^]*?");
  const endOpensNext = start !== end && start.startsWith(end);
  const regex = new RegExp(`${pattern(start)}([^]*?)(?${endOpensNext ? "=" : ":"}${pattern(end)})`, "g");
  return Array.from(text.matchAll(regex), (match) => [match.index, match[1]]);
}

test("markers find what a regex would", () => {
  const agree = (text, start, end) => {
    const found = findMarked(text, { start, end }).map((at) => [at.start, text.slice(at.valueStart, at.valueEnd)]);
    expect(found).toEqual(oracle(text, start, end));
  };
  const page = fc.string({ unit: fc.constantFrom("a", "b", ".", "\n", "\r\n"), maxLength: 30, size: "max" });
  fc.assert(fc.property(page, marker, marker, agree), { seed: 1, numRuns: 3000 });
});
