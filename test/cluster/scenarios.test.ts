import { expect, test } from "vitest";
import { step } from "../../cluster/protocol/step.ts";
import { DATABASE, World } from "./support/world.ts";

const PRIORITIES = { a: 4, b: 3, c: 2, d: 1 };
const start = (world, id, seeds = "abcd") => world.start(id, PRIORITIES[id], [...seeds]);
const configure = (changes) => ({ type: "configure", priority: 4, isDraining: false, mayLead: true, ...changes });

/**
 * `running` start together and settle. After `act`, `leaders` are all who come to lead, in order, and every running
 * node agrees on the last of them and on `members` (default: all that run). `says` are sent in this order.
 */
const SCENARIOS = {
  "a node registers through any member, and is announced": {
    running: "abc",
    act: (world) => (world.cut(["d"], [DATABASE]), start(world, "d", "c")),
    says: ["d join c", "c referral d", "d join a", "a lead b", "a lead d"],
    leaders: "",
  },
  "a node with nobody to join finds the leader in the lease": {
    running: "ab",
    act: (world) => start(world, "d", ""),
    says: ["d join a", "a lead d"],
    leaders: "",
  },
  "leaving is announced": {
    running: "abc",
    act: (world) => world.tell("c", { type: "leave" }),
    says: ["c leave a", "a farewell c", "a lead b"],
    leaders: "",
    members: "ab",
    withinMs: 50,
  },
  "a silent member is removed": {
    running: "abc",
    act: (world) => world.kill("c", { isSilent: true }),
    leaders: "",
  },
  "a member found dead during a query is removed at once": {
    running: "abc",
    act: (world) => (world.kill("c", { isSilent: true }), world.tell("b", { type: "unreachable", id: "c" })),
    says: ["b suspect a"],
    leaders: "",
    withinMs: 600,
  },
  "a member that is wrongly suspected stays": {
    running: "abc",
    act: (world) => world.tell("b", { type: "unreachable", id: "c" }),
    says: ["b suspect a", "a lead c", "c alive a"],
    leaders: "",
    withinMs: 1,
  },
  "the leader is missed by heartbeat": {
    running: "abcd",
    act: (world) => world.kill("a", { isSilent: true }),
    leaders: "b",
    leadsWithinMs: 2300,
  },
  "the leader is found dead during a query, and the highest is asked first": {
    running: "abcd",
    act: (world) => (world.kill("a"), world.kill("b"), world.tell("d", { type: "unreachable", id: "a" })),
    says: ["d ask b", "d ask c", "c answer d", "c lead d"],
    leaders: "c",
    leadsWithinMs: 2300,
  },
  "nobody answers, so the asker leads": {
    running: "abcd",
    act: (world) => [..."abc"].forEach((id) => world.kill(id, { isSilent: true })),
    says: ["d ask b", "d ask c"],
    leaders: "d",
    leadsWithinMs: 3000,
  },
  "several notice at once": {
    running: "abcd",
    act: (world) => (world.kill("a"), [..."bcd"].forEach((id) => world.tell(id, { type: "unreachable", id: "a" }))),
    says: ["c ask b", "d ask b"],
    leaders: "b",
  },
  "a node starts while the preferred leader is down and another leads": {
    running: "bc",
    act: (world) => start(world, "d", "a"),
    leaders: "",
  },
  "a node starts alone while the preferred leader is down": {
    running: "",
    act: (world) => start(world, "d", "a"),
    leaders: "d",
    withinMs: 600,
  },
  "a node starts before anybody has noticed that the leader is down": {
    running: "abc",
    act: (world) => (world.kill("a"), start(world, "d", "ac")),
    says: ["c referral d", "d ask b", "b answer d"],
    leaders: "b",
  },
  "a node leaves while the leader is down, and others remain": {
    running: "abcd",
    act: (world) => (world.kill("a"), world.tell("b", { type: "leave" })),
    says: ["b leave a", "b leave c", "c farewell b", "c lead d"],
    leaders: "c",
    members: "cd",
  },
  "a node leaves while the leader is down, and none remains": {
    running: "ab",
    act: (world) => (world.kill("a", { isSilent: true }), world.tell("b", { type: "leave" })),
    leaders: "",
    members: "",
    withinMs: 600,
  },
  "the leader leaves, and nobody waits for its lease": {
    running: "abc",
    act: (world) => world.tell("a", { type: "leave" }),
    leaders: "b",
    members: "bc",
    withinMs: 300,
  },
  "the preferred leader returns and takes over, once": {
    running: "bcd",
    act: (world) => start(world, "a", "d"),
    says: ["b lead a", "b ask a", "a answer b", "a lead b"],
    leaders: "a",
  },
  "a preferred leader that keeps crashing is not handed the lead": {
    running: "bc",
    act(world) {
      for (let crash = 0; crash < 5; crash++) {
        start(world, "a");
        world.run(2500);
        world.kill("a", { isSilent: true });
      }
    },
    leaders: "",
  },
  "the leader restarts before its lease is over": {
    running: "abc",
    act: (world) => (world.kill("a"), start(world, "a")),
    last: "a",
  },
  "the leader wakes from a pause, follows, and takes over again": {
    running: "abc",
    act: (world) => world.pause("a", 4000),
    leaders: "ba",
  },
  "a partition gives no second leader": {
    running: "abcd",
    act: (world) => (world.cut([..."ab"], [..."cd"]), world.run(10_000), world.cuts.clear()),
    says: ["c answer d"],
    leaders: "",
  },
  "a leader that is cut off from the database stops, and is not asked back": {
    running: "abc",
    act: (world) => world.cut(["a"], [DATABASE]),
    leaders: "b",
    leadsWithinMs: 3000,
  },
  "the id breaks a tie": {
    running: "",
    act: (world) => [..."cab"].forEach((id) => world.start(id, 1, ["c"])),
    last: "a",
  },
  "an election that is called gives a new epoch": {
    running: "abc",
    act: (world) => world.tell("c", { type: "call-election" }),
    leaders: "a",
    withinMs: 300,
  },
  "a raised priority takes the lead": {
    running: "abc",
    act: (world) => world.tell("c", configure({ priority: 9 })),
    leaders: "c",
  },
  "a draining leader hands over": {
    running: "abc",
    act: (world) => world.tell("a", configure({ isDraining: true })),
    leaders: "b",
  },
  "a leader that may lead no longer steps down": {
    running: "abc",
    act: (world) => world.tell("a", configure({ mayLead: false })),
    leaders: "b",
  },
};

test.each(Object.entries(SCENARIOS))("%s", (_, scenario) => {
  const { running, act, leaders, says = [], withinMs = 12_000, leadsWithinMs } = scenario;
  for (let seed = 1; seed <= 5; seed++) {
    const world = new World(seed);
    for (const id of running) start(world, id);
    world.run(5000 + seed * 100);
    expect(world.leaders.splice(0).join("")).toBe(running.slice(0, 1));
    world.trace = [];
    act(world);
    world.run(leadsWithinMs ?? withinMs);
    if (leaders !== undefined) expect(world.leaders.join("")).toBe(leaders);
    const members = scenario.members === undefined ? [...world.processes.keys()].sort() : [...scenario.members];
    const leader = scenario.last ?? (leaders.at(-1) || running[0]);
    const agreed = Object.fromEntries(members.map((id) => [id, { leader, members }]));
    if (leadsWithinMs === undefined) expect(world.views()).toEqual(agreed);
    world.run(10_000);
    expect(world.views()).toEqual(agreed);
    if (leaders !== undefined) expect(world.leaders.join("")).toBe(leaders);
    expect(world.trace.reduce((left, said) => (said === left[0] ? left.slice(1) : left), says)).toEqual([]);
    expect(world.database.violations).toEqual([]);
  }
});

test("a member counts as draining for as long as it is cut off from the database", () => {
  const world = new World();
  const draining = () => world.processes.get("b").node.others.filter(({ isDraining }) => isDraining);
  for (const id of "abc") start(world, id);
  world.cut(["c"], [DATABASE]);
  world.run(4000);
  expect(draining()).toMatchObject([{ id: "c" }]);
  world.cuts.clear();
  world.run(2000);
  expect(draining()).toEqual([]);
});

test("a renewal that is answered late does not bring back a leader that has resigned", () => {
  const world = new World();
  start(world, "a");
  world.run(2000);
  const { node, clockOffset } = world.processes.get("a");
  const now = world.now + clockOffset;
  const held = { type: "lease", epoch: node.term.epoch, holder: "a" };
  const after = [
    { type: "call-election" },
    { ...held, askedAt: now + 1, isGranted: false },
    { ...held, askedAt: now - 1, isGranted: true },
  ].reduce((before, event, index) => step(before, event, now + index).node, node);
  expect(after.role.name).toBe("claiming");
});

test("a step leaves the node that it was given as it was", () => {
  const world = new World();
  for (const id of "abc") start(world, id);
  world.run(2000);
  for (const { node, clockOffset } of world.processes.values())
    for (const event of [{ type: "tick" }, { type: "leave" }, { type: "unreachable", id: "b" }, configure({})]) {
      const before = structuredClone(node);
      step(node, event, world.now + clockOffset + 600);
      expect(node).toEqual(before);
    }
});
