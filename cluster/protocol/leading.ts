// What the leader does: it keeps the member list, and hands over to a better node.
import { askNext } from "./election.ts";
import { byRank, type Member } from "./messages.ts";
import { ANSWER_MS, BEAT_MS, forget, learn, MEMBER_SILENCE_MS, type Role, send, STEADY_MS } from "./state.ts";
import type { Step, Watch } from "./state.ts";

type Leading = Extract<Role, { name: "leading" }>;

export function becomeLeader(step: Step, until: number): void {
  const watches = Object.fromEntries(step.node.others.map(({ id }) => [id, { until: step.now + MEMBER_SILENCE_MS }]));
  announce(step, { name: "leading", until, beatAt: 0, revision: 0, watches });
}

/** The caller gives it its next role. */
export function resign(step: Step): void {
  step.lease.push({ type: "release", epoch: step.node.term.epoch });
  step.node.resigned = step.node.term.epoch;
  step.node.term = { ...step.node.term, hasEnded: true, learntAt: step.now };
}

export function announce(step: Step, role: Leading): void {
  beat(step, { ...role, revision: role.revision + 1 });
  // The lease carries the member list, for those who have only the database to ask.
  step.node.nextLookAt = step.now;
}

export function admit(step: Step, role: Leading, member: Member): void {
  learn(step, [member]);
  announce(step, watched(role, member.id, { until: step.now + MEMBER_SILENCE_MS }));
}

export function remove(step: Step, role: Leading, id: string): void {
  if (!Object.hasOwn(role.watches, id)) return;
  forget(step, id);
  announce(step, { ...role, watches: Object.fromEntries(Object.entries(role.watches).filter(([one]) => one !== id)) });
}

export function onAlive(step: Step, role: Leading, member: Member, canLead: boolean): void {
  const known = step.node.others.find(({ id }) => id === member.id);
  // It may have left since. If not, it will miss the heartbeats and join again.
  if (!known) return;
  const ableSince = canLead ? (role.watches[member.id]?.ableSince ?? step.now) : undefined;
  const next = watched(role, member.id, { until: step.now + MEMBER_SILENCE_MS, ableSince });
  step.node.role = next;
  // One that has lost the database cannot keep its shard of the index up to date, so the others take it on.
  const isDraining = member.isDraining || !canLead;
  if (known.priority === member.priority && known.isDraining === isDraining) return;
  learn(step, [{ ...member, isDraining }]);
  announce(step, next);
}

/** The fault may lie with the node that reports it, so the suspect gets one quick chance. */
export function probe(step: Step, role: Leading, id: string): void {
  const watch = Object.hasOwn(role.watches, id) ? role.watches[id] : undefined;
  if (watch) beat(step, watched(role, id, { ...watch, until: Math.min(watch.until, step.now + ANSWER_MS) }));
}

export function onLeaderTick(step: Step, role: Leading): void {
  const { node, now } = step;
  const silent = node.others.find(({ id }) => now >= (role.watches[id]?.until ?? 0));
  if (silent) return remove(step, role, silent.id);
  const isSteady = ({ id }: Member): boolean => {
    const { until = 0, ableSince = Infinity } = role.watches[id] ?? {};
    const heardAt = until - MEMBER_SILENCE_MS;
    return heardAt - ableSince >= STEADY_MS && now - heardAt < BEAT_MS;
  };
  const [best] = node.others.filter((member) => byRank(member, node.self) < 0 && isSteady(member)).sort(byRank);
  if (best) {
    resign(step);
    askNext(step, [best.id]);
  } else if (now >= role.beatAt) beat(step, role);
}

function beat(step: Step, role: Leading): void {
  const { node, now } = step;
  node.role = { ...role, beatAt: now + BEAT_MS };
  const members = [node.self, ...node.others];
  for (const { id } of node.others)
    send(step, id, { type: "lead", epoch: node.term.epoch, revision: role.revision, members });
}

function watched(role: Leading, id: string, watch: Watch): Leading {
  return { ...role, watches: { ...role.watches, [id]: watch } };
}
