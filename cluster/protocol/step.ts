// Membership and election as a pure state machine. The election says who should lead; the lease says who does.
import { askNext, callElection, join, leave, tellNext } from "./election.ts";
import { announce, becomeLeader, onLeaderTick, remove, resign } from "./leading.ts";
import type { Member } from "./messages.ts";
import { receive } from "./receive.ts";
import { BEAT_MS, type Event, isGoing, leaderOf, LEASE_MS, type Node, send, type Step, TICK_MS } from "./state.ts";

export function start(self: Member, seeds: string[], now: number): Step {
  const node: Node = {
    self,
    seeds,
    mayLead: true,
    role: { name: "joining", until: now },
    others: [],
    term: { epoch: 0, hasEnded: true, learntAt: now },
    nextLookAt: now,
    connectedUntil: now,
  };
  const next: Step = { node, now, send: [], lease: [] };
  join(next);
  consultLease(next);
  return next;
}

export function step(node: Node, event: Event, now: number): Step {
  const next: Step = { node: { ...node }, now, send: [], lease: [] };
  // Before all else, so that a leader which wakes from a pause does nothing more as one.
  if (node.role.name === "leading" && now >= node.role.until) {
    resign(next);
    join(next);
  }
  handle(next, event);
  consultLease(next);
  return next;
}

function handle(next: Step, event: Event): void {
  const { node } = next;
  const { role } = node;
  switch (event.type) {
    case "tick":
      if (role.name === "leading") return onLeaderTick(next, role);
      return next.now >= role.until ? giveUp(next) : undefined;
    case "message":
      return receive(next, event.from, event.message);
    case "unreachable":
      if (role.name === "leading") return remove(next, role, event.id);
      if (event.id === ("asked" in role ? role.asked : leaderOf(node))) return giveUp(next);
      if (role.name === "following" && node.others.some(({ id }) => id === event.id))
        send(next, role.leader, { type: "suspect", id: event.id });
      return;
    case "lease":
      return onLease(next, event);
    case "configure":
      node.self = { id: node.self.id, priority: event.priority, isDraining: event.isDraining };
      node.mayLead = event.mayLead;
      if (role.name !== "leading") return;
      if (event.mayLead) return announce(next, role);
      resign(next);
      return join(next);
    case "call-election":
      if (role.name === "following") return send(next, role.leader, { type: "elect", epoch: node.term.epoch });
      // In any other role but the leader's, one is under way.
      if (role.name !== "leading") return;
      resign(next);
      return callElection(next);
    case "leave":
      if (role.name === "leading") resign(next);
      if (!isGoing(node)) leave(next, role.name === "following" ? role.leader : undefined);
  }
}

/** Whoever it was waiting for is dead, or too late. */
function giveUp(next: Step): void {
  const { role } = next.node;
  switch (role.name) {
    case "joining":
      return callElection(next);
    case "following":
      return callElection(next, role.leader);
    case "asking":
      return askNext(next, role.rest);
    case "leaving":
      return tellNext(next, role.rest);
    case "waiting":
    case "claiming":
      return join(next);
  }
}

function onLease(next: Step, { askedAt, epoch, holder, isGranted }: Extract<Event, { type: "lease" }>): void {
  const { node, now } = next;
  const { role, term } = node;
  // The database began to count no earlier than the node asked, so by this reckoning the node stops first.
  const until = askedAt + LEASE_MS;
  node.connectedUntil = Math.max(node.connectedUntil, until);
  const isOldNews = askedAt <= term.learntAt && (epoch < term.epoch || (epoch === term.epoch && term.hasEnded));
  if (isOldNews) return;
  const hasEnded = holder === undefined;
  if (epoch !== term.epoch || hasEnded !== term.hasEnded) node.term = { epoch, hasEnded, learntAt: now };
  if (role.name === "leading" && epoch === term.epoch && !hasEnded) {
    if (isGranted) node.role = { ...role, until: Math.max(role.until, until) };
  } else if (isGranted) {
    if (now < until && epoch !== node.resigned && node.mayLead && !isGoing(node)) return becomeLeader(next, until);
    resign(next);
    if (leaderOf(node) !== undefined) join(next);
  } else if (!isGoing(node)) {
    if (role.name === "following" && hasEnded) return callElection(next, role.leader);
    if (role.name === "following" && epoch === term.epoch) return;
    if (leaderOf(node) !== undefined) join(next);
    if (holder !== undefined) send(next, holder, { type: "join" });
  }
}

function consultLease({ node, now, lease }: Step): void {
  if (now < node.nextLookAt || isGoing(node)) return;
  const isClaiming = node.role.name === "claiming" && node.mayLead;
  node.nextLookAt = now + (isClaiming ? TICK_MS / 2 : BEAT_MS);
  if (node.role.name === "leading") lease.push({ type: "renew", epoch: node.term.epoch });
  else lease.push({ type: isClaiming ? "take" : "look" });
}
