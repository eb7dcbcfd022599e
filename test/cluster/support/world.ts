// A cluster in virtual time: the real protocol, with a modelled network and a modelled database.
// It uses no test library, since bench/election.mjs runs it too.
import { byRank } from "../../../cluster/protocol/messages.ts";
import { leaderOf, LEASE_MS, TICK_MS } from "../../../cluster/protocol/state.ts";
import { start, step } from "../../../cluster/protocol/step.ts";

export const DATABASE = "database";

export function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** The lease row and the transactions that it fences, as cluster/node/lease.ts has them. */
class Database {
  lease = { epoch: 0, holder: undefined, expiresAt: 0 };
  /** Open transactions, each of which holds the lease row's lock until it commits or idles out. */
  open = new Set();
  accepted = 0;
  refused = 0;
  violations = [];

  /** `without` leaves out a safeguard: the `check` of the epoch, the `lock`, or the wait for `expiry`. */
  constructor(without) {
    this.without = without;
  }

  consult(id, request, now) {
    const { lease } = this;
    const isHeld = () => now < lease.expiresAt;
    let isGranted = false;
    for (const transaction of this.open) if (now >= transaction.idlesOutAt) this.open.delete(transaction);
    if (request.type === "take") {
      isGranted = (!isHeld() || this.without === "expiry") && (this.open.size === 0 || this.without === "lock");
      if (isGranted) Object.assign(lease, { epoch: lease.epoch + 1, holder: id });
    } else if (request.epoch === lease.epoch) {
      isGranted = request.type === "renew" && isHeld();
      if (request.type === "release") lease.expiresAt = 0;
    }
    if (isGranted) lease.expiresAt = now + LEASE_MS;
    return { epoch: lease.epoch, holder: isHeld() ? lease.holder : undefined, isGranted };
  }

  begin(id, epoch, now) {
    if (this.without !== "check" && (epoch !== this.lease.epoch || now >= this.lease.expiresAt))
      return void this.refused++;
    const transaction = { id, epoch, idlesOutAt: now + LEASE_MS };
    this.open.add(transaction);
    return transaction;
  }

  commit(transaction, now) {
    if (!this.open.delete(transaction) || now >= transaction.idlesOutAt) return void this.refused++;
    this.accepted++;
    const { epoch, holder } = this.lease;
    if (transaction.epoch !== epoch || transaction.id !== holder)
      this.violations.push(`${now}: a write of ${transaction.id} was accepted after ${holder} took epoch ${epoch}`);
  }
}

export class World {
  now = 0;
  /** By id, while they run. */
  processes = new Map();
  weather = { loss: 0, doubling: 0, delayMs: 4 };
  /** Pairs "from to" between which nothing passes. The database is one such end. */
  cuts = new Set();
  /** A machine that is off, unlike a process that is gone, does not even refuse connections. */
  off = new Set();
  /** Each node that came to lead, in order. */
  leaders = [];
  /** Set it to a list to collect the messages, as "from type to". */
  trace;
  #due = new Map();

  constructor(seed = 1, without = undefined) {
    this.random = randomFrom(seed);
    this.database = new Database(without);
  }

  after(delayMs, action) {
    const time = this.now + Math.max(1, Math.round(delayMs));
    if (!this.#due.get(time)?.push(action)) this.#due.set(time, [action]);
  }

  run(durationMs) {
    for (const end = this.now + durationMs; this.now < end;) {
      const actions = this.#due.get(++this.now);
      if (!actions) continue;
      this.#due.delete(this.now);
      for (const action of actions) action();
    }
  }

  start(id, priority, seeds = []) {
    // No two clocks agree.
    const process = { id, clockOffset: Math.floor(this.random() * 1e6), pausedUntil: 0 };
    this.processes.set(id, process);
    this.off.delete(id);
    this.#carryOut(process, start({ id, priority, isDraining: false }, seeds, this.now + process.clockOffset));
    const tick = () => {
      this.#write(process);
      this.#step(process, { type: "tick" });
      this.after(TICK_MS, () => this.#on(process, tick));
    };
    this.after(this.random() * TICK_MS, () => this.#on(process, tick));
  }

  kill(id, { isSilent = false } = {}) {
    this.processes.delete(id);
    if (isSilent) this.off.add(id);
  }

  pause(id, durationMs) {
    const process = this.processes.get(id);
    if (process) process.pausedUntil = Math.max(process.pausedUntil, this.now + durationMs);
  }

  cut(side, otherSide) {
    for (const a of side) for (const b of otherSide) this.cuts.add(`${a} ${b}`).add(`${b} ${a}`);
  }

  tell(id, event) {
    const process = this.processes.get(id);
    if (process) this.#on(process, () => this.#step(process, event));
  }

  /** What each running node takes for the leader and the members. */
  views() {
    return Object.fromEntries(
      [...this.processes].map(([id, { node }]) => [
        id,
        { leader: leaderOf(node), members: [id, ...node.others.map((other) => other.id)].sort() },
      ]),
    );
  }

  preferred() {
    return [...this.processes.values()].map(({ node }) => node.self).sort(byRank)[0]?.id;
  }

  /** Runs something in a process, as soon as that is awake. */
  #on(process, action) {
    if (this.processes.get(process.id) !== process) return;
    if (this.now >= process.pausedUntil) action();
    else this.after(process.pausedUntil - this.now + this.random() * 5, () => this.#on(process, action));
  }

  #travel(from, to, arrive, mayDouble = false) {
    const { loss, doubling, delayMs } = this.weather;
    if ((this.cuts.size > 0 && this.cuts.has(`${from} ${to}`)) || this.random() < loss) return;
    this.after(this.random() ** 3 * delayMs, arrive);
    if (mayDouble && this.random() < doubling) this.after(this.random() * delayMs, arrive);
  }

  #step(process, event) {
    this.#carryOut(process, step(process.node, event, this.now + process.clockOffset));
  }

  #carryOut(process, { node, now: askedAt, send, lease }) {
    const { id } = process;
    const isNewLeader = node.role.name === "leading" && process.node?.role.name !== "leading";
    process.node = node;
    if (isNewLeader) this.#noteLeader(id);
    if (node.role.name === "left") this.kill(id);
    const reply = (from, event) => this.#travel(from, id, () => this.#on(process, () => this.#step(process, event)));
    for (const { to, message } of send) {
      this.trace?.push(`${id} ${message.type} ${to}`);
      const arrive = () => {
        if (this.processes.has(to)) this.tell(to, { type: "message", from: node.self, message });
        else if (!this.off.has(to)) reply(to, { type: "unreachable", id: to });
      };
      this.#travel(id, to, arrive, true);
    }
    for (const request of lease)
      this.#travel(id, DATABASE, () =>
        reply(DATABASE, { type: "lease", askedAt, ...this.database.consult(id, request, this.now) }),
      );
  }

  #noteLeader(id) {
    this.leaders.push(id);
    for (const { id: other, node, clockOffset } of this.processes.values())
      if (other !== id && node.role.name === "leading" && this.now + clockOffset < node.role.until)
        this.database.violations.push(`${this.now}: ${id} leads while ${other} still believes that it does`);
  }

  /** It does not look at the clock first, like a process that was paused just after doing so. */
  #write(process) {
    const { id, node } = process;
    if (node.role.name !== "leading") return;
    this.#travel(id, DATABASE, () => {
      const transaction = this.database.begin(id, node.term.epoch, this.now);
      const commit = () => this.#travel(id, DATABASE, () => this.database.commit(transaction, this.now));
      if (transaction) this.#travel(DATABASE, id, () => this.#on(process, commit));
    });
  }
}
