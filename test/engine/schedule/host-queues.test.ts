import { expect, test } from "vitest";
import { HostQueues } from "../../../engine/schedule/host-queues.ts";

const jobs = (host, count) => Array.from({ length: count }, () => ({ host }));

/** Two requests a host, and room for six jobs a host. */
function claimed(counts, mayHaveMissed = false) {
  const hostQueues = new HostQueues(2);
  hostQueues.beginClaim();
  const all = Object.entries(counts).flatMap(([host, count]) => jobs(host, count));
  hostQueues.endClaim(all, 6, mayHaveMissed);
  return hostQueues;
}
const finishAll = (hostQueues, host, count) => Array.from({ length: count }, () => hostQueues.finish(host, []));

test("a full host asks for more once a third of it is done", () => {
  expect(finishAll(claimed({ a: 6 }), "a", 3)).toEqual([false, true, true]);
});

test("a host that has had all its jobs asks for none, unless the claim may have missed some", () => {
  expect(finishAll(claimed({ a: 3, b: 1 }), "a", 3)).toEqual([false, false, false]);
  expect(finishAll(claimed({ a: 3, b: 1 }, true), "a", 3)).toEqual([true, true, true]);
});

test("the last job in hand calls for a claim", () => {
  expect(finishAll(claimed({ a: 2 }), "a", 2)).toEqual([false, true]);
});

test("new jobs call for a claim at once only if their host has room", () => {
  expect(claimed({ a: 5, b: 2 }).finish("a", jobs("b", 1))).toBe(false);
  expect(claimed({ a: 5, b: 1 }).finish("a", jobs("b", 1))).toBe(true);
  const hostQueues = claimed({ a: 5, b: 2 });
  hostQueues.finish("a", jobs("b", 1));
  expect(hostQueues.finish("b", [])).toBe(true);
});
