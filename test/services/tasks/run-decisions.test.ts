import { expect, test } from "vitest";
import { afterFailure, hasRoom, isGivenUp, nextStep, stallLimitMs } from "../../../services/tasks/run-decisions.ts";

const [open, ended] = [
  { id: 7, status: "running" },
  { id: 7, status: "failed" },
];

test.each([
  ["begins a run", null, { last: ended }, { kind: "launch", mode: undefined }],
  ["takes over a run that was cut short", null, { last: open }, { kind: "adopt", run: 7 }],
  ["abandons it if asked to", "fresh", { last: open }, { kind: "launch", mode: "fresh" }],
  ["does not start afresh again after a crash", "fresh", { own: open, last: open }, { kind: "launch", mode: "join" }],
  ["begins no second run after a crash at the very end", null, { own: ended, last: ended }, { kind: "close" }],
  ["waits for a command's run", null, { last: open, isLeased: true, isShared: true }, { kind: "wait" }],
  ["waits for a process that is still going", null, { own: open, isLeased: true }, { kind: "wait" }],
  ["does not wait for a dead node", null, { last: ended, isLeased: true, isShared: true }, { kind: "launch" }],
  ["joins other nodes", "retry", { own: open, isLeased: true, isShared: true }, { kind: "launch", mode: "join" }],
])("a request %s", (_, mode, facts, step) => {
  expect(nextStep({ mode }, facts)).toEqual(step);
});

test("attempts come ever more slowly and then end, unless they get somewhere", () => {
  const crash = { error: "crash", isLasting: false, hasProgressed: false };
  const setbacks = [afterFailure(undefined, crash, 0)];
  while (!setbacks.at(-1).isFinal) setbacks.push(afterFailure(setbacks.at(-1), crash, 0));
  expect(setbacks.slice(0, -1).map(({ retryAt }) => retryAt)).toEqual([1000, 4000, 15_000, 60_000]);
  expect(afterFailure(setbacks[3], { ...crash, hasProgressed: true }, 0)).toEqual(setbacks[0]);
  expect(afterFailure(undefined, { ...crash, isLasting: true }, 0).isFinal).toBe(true);
});

test.each([
  ["at once on one machine", {}, 0, true],
  ["not while other nodes may still be starting", { isShared: true }, 1000, false],
  ["not while another node works on it", { isShared: true, isLeased: true }, 30_000, false],
  ["when no other node has taken it up", { isShared: true }, 30_000, true],
])("a lasting failure ends the request %s", (_, facts, now, expected) => {
  expect(isGivenUp(afterFailure(undefined, { error: "full", isLasting: true }, 0), facts, now)).toBe(expected);
});

test.each([
  [[0], true],
  [[0, 500], false],
  [[0, 60_000, 60_000], true],
  [Array(6).fill(60_000), false],
])("beside runs idle for %j ms, a bound of two leaves room: %s", (idleTimesMs, expected) => {
  expect(hasRoom(idleTimesMs, 2)).toBe(expected);
});

test("a rule's long delay is not taken for a hang", () => {
  const plan = { http: { timeoutMs: 30_000, delayMs: 3_600_000, retries: 0 }, filters: [] };
  expect(stallLimitMs(plan, 900_000)).toBeGreaterThan(3_630_000);
});
