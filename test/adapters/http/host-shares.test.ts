import fc from "fast-check";
import { expect, test } from "vitest";
import { divide } from "../../../adapters/http/host-shares.ts";

const QUIET = { active: 0, waiting: 0, paced: 0, isStarting: false, pacedAt: -Infinity, pausedUntil: 0 };
const demandOf = (more) => ({ ...QUIET, starts: 0, overloads: 0, successes: 0, concurrency: 4, ...more });

/** A host whose processes ask one after another. */
function host() {
  let state = { shares: {} };
  return (process, now, demand) => {
    const divided = divide(state, demandOf(demand), { process, now, termMs: 5000 });
    state = divided.state;
    return divided.allowance;
  };
}

test("whatever processes ask, they never have more than the concurrency, nor two the right to start", () => {
  const step = fc.record({ process: fc.nat(3), waiting: fc.nat(6), ends: fc.nat(3), isPaced: fc.boolean() });
  const property = fc.property(fc.array(step, { minLength: 20, maxLength: 45 }), (steps) => {
    const ask = host();
    const processes = Array.from({ length: 4 }, () => ({ active: 0, mayStart: false }));
    for (const [index, { process, waiting, ends, isPaced }] of steps.entries()) {
      const own = processes[process];
      const active = Math.max(0, own.active - ends);
      const demand = { active, waiting, paced: isPaced ? waiting : 0, starts: own.active };
      const { slots, mayStart } = ask(String(process), index * 50, demand);
      processes[process] = { active: Math.max(active, slots), mayStart };
      expect(processes.reduce((sum, each) => sum + each.active, 0)).toBeLessThanOrEqual(4);
      expect(processes.filter((each) => each.mayStart).length).toBeLessThanOrEqual(1);
    }
  });
  fc.assert(property, { seed: 9 });
});

test("a single slot passes from a busy process to one that waits", () => {
  const ask = host();
  const busy = { concurrency: 1, waiting: 9 };
  const slots = [
    ask("a", 0, busy),
    ask("b", 1, busy),
    ask("a", 2, { ...busy, starts: 1 }),
    ask("a", 999, busy),
    ask("b", 1000, busy),
  ];
  expect(slots.map((each) => each.slots)).toEqual([1, 0, 1, 0, 1]);
});

test("a dead process's share lapses, and the delay counts from its last possible request", () => {
  const ask = host();
  const paced = { waiting: 9, paced: 9 };
  ask("dead", 0, paced);
  expect(ask("b", 4000, paced)).toMatchObject({ slots: 0, mayStart: false });
  expect(ask("b", 5001, paced)).toMatchObject({ slots: 4, mayStart: true, othersStartedAt: 5000 });
});

test("an overload halves the concurrency for all, until good answers have earned it back", () => {
  const ask = host();
  ask("a", 0, { overloads: 1, pausedUntil: 700 });
  expect(ask("b", 1, { waiting: 9 })).toMatchObject({ slots: 2, pausedUntil: 700 });
  expect(ask("b", 2, { waiting: 9, successes: 60 })).toMatchObject({ slots: 4 });
});
