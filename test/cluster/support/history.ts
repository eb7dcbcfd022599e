import { DATABASE, World } from "./world.ts";

const FAULTS_MS = 20_000;
const SETTLING_MS = 12_000;
const CALM_MS = 5000;

/** Plays the random faults of one seed, lets them cease, and gives what went wrong. */
export function playHistory(seed, without = undefined) {
  const world = new World(seed, without);
  const { random, database } = world;
  const below = (limit) => Math.floor(random() * limit);
  const ids = Array.from({ length: 2 + below(5) }, (_, index) => `n${index}`);
  const pick = () => (random() < 0.5 && database.lease.holder) || ids[below(ids.length)];
  // Few priorities, so that there are ties.
  const priorities = Object.fromEntries(ids.map((id) => [id, below(4)]));
  const start = (id) => world.processes.has(id) || world.start(id, priorities[id], random() < 0.8 ? [pick()] : []);
  const faults = [
    () => world.kill(pick(), { isSilent: random() < 0.5 }),
    () => world.tell(pick(), { type: "leave" }),
    () => start(ids[below(ids.length)]),
    () => ids.forEach(start),
    (id = pick()) => (world.kill(id), start(id)),
    () => world.pause(pick(), below(6000)),
    (side = ids.filter(() => random() < 0.5)) =>
      world.cut(side, [...ids.filter((id) => !side.includes(id)), ...(random() < 0.5 ? [DATABASE] : [])]),
    () => world.cuts.add(`${pick()} ${pick()}`),
    () => world.cut([pick()], [DATABASE]),
    () => (world.cut(ids, [DATABASE]), database.open.clear()),
    () => world.cuts.clear(),
    () => world.cuts.clear(),
    () => (world.weather = { loss: random() ** 2 * 0.4, doubling: random() * 0.1, delayMs: random() ** 2 * 3000 }),
    () => world.tell(pick(), { type: "call-election" }),
    () => world.tell(pick(), { type: "configure", priority: below(4), isDraining: random() < 0.3, mayLead: true }),
  ];
  for (const id of ids) world.after(below(1500), () => start(id));
  while (world.now < FAULTS_MS) {
    world.run(below(2000));
    faults[below(faults.length)]();
  }

  world.cuts.clear();
  world.weather = { loss: 0, doubling: 0, delayMs: 20 };
  // The last pause ends, and the last delayed message arrives.
  world.run(6000);
  if (world.processes.size === 0) start(pick());
  world.run(SETTLING_MS);
  const [settled, accepted] = [database.lease.epoch, database.accepted];
  world.run(CALM_MS);

  const problems = [...database.violations];
  const expected = { leader: world.preferred(), members: [...world.processes.keys()].sort() };
  for (const [id, view] of Object.entries(world.views()))
    if (JSON.stringify(view) !== JSON.stringify(expected))
      problems.push(`${id} sees ${JSON.stringify(view)}, not ${JSON.stringify(expected)}`);
  if (database.lease.epoch !== settled) problems.push("the leader changed again after the faults had ceased");
  if (database.accepted === accepted) problems.push("the last leader's writes are not accepted");
  return { problems, epochs: database.lease.epoch, accepted: database.accepted, refused: database.refused };
}
