import { expect, test } from "vitest";
import { judge } from "../../../engine/drift/judge.ts";

/** Runs are written as part/whole, with * after one that follows an edit of the rule. Gives ! for each that drifts. */
function alarms(what, runs) {
  const [kind, below] = what.split(" ");
  let [baseline, edits] = [{}, 0];
  const marks = runs.split(" ").map((text, run) => {
    const [part, whole] = text.match(/\d+/g).map(Number);
    const definition = String(text.endsWith("*") ? ++edits : edits);
    const measures = [
      { kind, filter: "f", key: kind === "key" ? "k" : undefined, isRoot: !below, definition, part, whole },
    ];
    const judgement = judge(run, measures, baseline);
    // As after a kill between the judgement and the end of the run.
    expect(judge(run, measures, judgement.baseline).drift).toEqual(judgement.drift);
    ({ baseline } = judgement);
    return judgement.drift.length > 0 ? "!" : ".";
  });
  return marks.join("");
}

test.each([
  ["a lasting break, and its end", "key", `20/20 ${"0/20 ".repeat(8)}20/20`, ".!!!!!!!!."],
  ["a key that most rows lose", "key", "20/20 19/20 6/20", "..!"],
  ["a key that a few rows lose", "key", "20/20 14/20", ".."],
  ["an optional key", "key", "12/20 3/20 9/20 0/8", "...."],
  ["an optional key that is gone from many rows", "key", "30/50 0/50", ".!"],
  ["a key that most rows had, gone from a dozen", "key", "10/12 0/12", ".!"],
  ["a key that half the rows had, gone from a dozen", "key", "6/12 0/12", ".."],
  ["a rare key", "key", "5/50 0/50", ".."],
  ["a small sample", "key", "20/20 0/2 2/2 0/3", "...."],
  ["small samples that add up", "key", "20/20 0/2 0/2 0/2", "...!"],
  ["runs that read nothing", "key", "20/20 0/0 0/9 0/0 0/0* 3/3", "..!!.."],
  ["a small baseline", "key", "2/2 0/20", ".."],
  ["an edit that finds less", "key", "20/20 4/20* 4/20", "..."],
  ["an edit that finds nothing", "key", "20/20 0/20* 0/20", ".!!"],
  ["a list that is shorter", "rows", "20/1 9/1 25/1", "..."],
  ["a list that is read less far", "rows", "200/10 20/1", ".."],
  ["a list that has lost its rows", "rows", "20/1 2/1 0/1", ".!!"],
  ["a short list that is empty", "rows", "3/1 0/1", ".."],
  ["new pages without comments yet", "rows below", "500/50 0/2", ".."],
  ["two long pages that lost their rows", "rows below", "100/2 0/2", ".!"],
  ["details that stopped matching", "match below", "50/50 10/50", ".!"],
  ["a pager that is lost", "pages", "10/1 9/1 1/1", "..!"],
  ["a list that has shrunk to a page", "pages", "2/1 1/1", ".."],
])("%s", (_, what, runs, expected) => {
  expect(alarms(what, runs)).toBe(expected);
});

test("a run that fell only after it was resumed does not lower the standard", () => {
  const measure = { kind: "key", filter: "f", key: "k", isRoot: false, definition: "" };
  const first = judge(1, [{ ...measure, part: 12, whole: 12 }], {});
  const second = judge(2, [{ ...measure, part: 8, whole: 12, sinceStops: [{ part: 0, whole: 4 }] }], first.baseline);
  expect(second.drift).toEqual([]);
  expect(judge(3, [{ ...measure, part: 0, whole: 1 }], second.baseline).drift).toMatchObject([{ before: 1, now: 0 }]);
});
