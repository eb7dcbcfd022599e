import { expect, test } from "vitest";
import { playHistory } from "./support/history.ts";

const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1);

test("no history has two leaders' writes accepted, and each settles on the preferred node", () => {
  const histories = seeds(150).map((seed) => ({ seed, ...playHistory(seed) }));
  expect(histories.filter(({ problems }) => problems.length > 0)).toEqual([]);
  expect(histories.some(({ refused }) => refused > 0)).toBe(true);
});

test("a seed replays", () => {
  expect(playHistory(7)).toEqual(playHistory(7));
});

test.each([
  ["check", /was accepted after/],
  ["lock", /was accepted after/],
  ["expiry", /still believes/],
])("it fails when the lease has no %s", (safeguard, problem) => {
  const fails = (seed) => playHistory(seed, safeguard).problems.some((found) => problem.test(found));
  expect(seeds(150).some(fails)).toBe(true);
});
