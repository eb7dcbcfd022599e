import { expect, test } from "vitest";
import { HostQueues } from "../../../engine/schedule/host-queues.ts";

const jobs = (lane, count) => Array.from({ length: count }, () => ({ lane }));

/** Two requests a host, and room for six jobs a lane. */
function claimed(counts, mayHaveMissed = false) {
  const lanes = new HostQueues(2);
  lanes.beginClaim();
  const all = Object.entries(counts).flatMap(([lane, count]) => jobs(lane, count));
  lanes.endClaim(all, 6, mayHaveMissed);
  return lanes;
}
const finishAll = (lanes, lane, count) => Array.from({ length: count }, () => lanes.finish(lane, []));

test("a full lane asks for more once a third of it is done", () => {
  expect(finishAll(claimed({ a: 6 }), "a", 3)).toEqual([false, true, true]);
});

test("a lane that has had all its jobs asks for none, unless the claim may have missed some", () => {
  expect(finishAll(claimed({ a: 3, b: 1 }), "a", 3)).toEqual([false, false, false]);
  expect(finishAll(claimed({ a: 3, b: 1 }, true), "a", 3)).toEqual([true, true, true]);
});

test("the last job in hand calls for a claim", () => {
  expect(finishAll(claimed({ a: 2 }), "a", 2)).toEqual([false, true]);
});

test("new jobs call for a claim at once only if their host has room", () => {
  expect(claimed({ a: 5, b: 2 }).finish("a", jobs("b", 1))).toBe(false);
  expect(claimed({ a: 5, b: 1 }).finish("a", jobs("b", 1))).toBe(true);
  const lanes = claimed({ a: 5, b: 2 });
  lanes.finish("a", jobs("b", 1));
  expect(lanes.finish("b", [])).toBe(true);
});
