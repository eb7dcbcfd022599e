import { awaitWinner, callElection, claim, tellNext } from "./election.ts";
import { admit, onAlive, probe, remove, resign } from "./leading.ts";
import type { Member, Message } from "./messages.ts";
import { canLead, forget, isGoing, LEADER_SILENCE_MS, leaderOf, learn, type Role, send, type Step } from "./state.ts";

export function receive(step: Step, from: Member, message: Message): void {
  const { node } = step;
  const { role } = node;
  // A node may have been told to join itself, under this name or another.
  if (from.id === node.self.id) return;
  if (isGoing(node)) return message.type === "farewell" ? tellNext(step, []) : undefined;
  if (message.type === "lead") return onLead(step, from, message);
  if (role.name === "leading") return asLeader(step, role, from, message);
  switch (message.type) {
    case "join":
      send(step, from.id, { type: "referral", leader: leaderOf(node), members: [node.self, ...node.others] });
      // Nodes that start together learn of each other in this way, and so elect the best at the first attempt.
      if (role.name !== "following") learn(step, [from]);
      return;
    case "referral":
      if (role.name !== "joining") return;
      learn(step, message.members);
      if (message.leader !== undefined) send(step, message.leader, { type: "join" });
      return;
    case "ask":
      if (!canLead(step)) return;
      learn(step, [from]);
      send(step, from.id, { type: "answer" });
      return claim(step);
    case "answer":
      if (role.name === "asking") awaitWinner(step);
      return;
    case "leave":
      send(step, from.id, { type: "farewell" });
      forget(step, from.id);
      if (role.name === "following") callElection(step, role.leader);
  }
}

function asLeader(step: Step, role: Extract<Role, { name: "leading" }>, from: Member, message: Message): void {
  switch (message.type) {
    case "join":
    case "ask":
      return admit(step, role, from);
    case "alive":
      return onAlive(step, role, from, message.canLead);
    case "leave":
      send(step, from.id, { type: "farewell" });
      return remove(step, role, from.id);
    case "suspect":
      return probe(step, role, message.id);
    case "elect":
      if (message.epoch !== step.node.term.epoch) return;
      resign(step);
      callElection(step);
  }
}

function onLead(step: Step, from: Member, { epoch, revision, members }: Extract<Message, { type: "lead" }>): void {
  const { node, now } = step;
  const { term, role } = node;
  // A leader that was paused may wake and repeat its claim: its epoch gives it away.
  if (epoch < term.epoch || (epoch === term.epoch && (term.hasEnded || role.name === "leading"))) return;
  if (epoch === term.epoch && role.name === "following" && revision < role.revision) return;
  if (epoch > term.epoch) node.term = { epoch, hasEnded: false, learntAt: now };
  node.role = { name: "following", until: now + LEADER_SILENCE_MS, leader: from.id, revision };
  node.others = members.filter(({ id }) => id !== node.self.id);
  send(step, from.id, { type: "alive", canLead: canLead(step) });
}
