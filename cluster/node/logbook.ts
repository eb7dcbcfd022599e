import type { Logger } from "pino";
import { leaderOf, type Node } from "../protocol/state.ts";

const REPEAT_MS = 60_000;
const MAX_WARNINGS = 100;

/** Logs what changes in a node's view of the cluster, and each trouble once a minute. */
export class Logbook {
  readonly #warned = new Set<string>();
  #clearedAt = 0;
  #last: Node | undefined;

  constructor(private readonly log: Pick<Logger, "info" | "warn">) {}

  warn(message: string): void {
    if (performance.now() - this.#clearedAt > REPEAT_MS) {
      this.#warned.clear();
      this.#clearedAt = performance.now();
    }
    if (this.#warned.has(message) || this.#warned.size >= MAX_WARNINGS) return;
    this.#warned.add(message);
    this.log.warn(message);
  }

  note(node: Node): void {
    const last = this.#last;
    this.#last = node;
    const [leader, before] = [leaderOf(node), last && leaderOf(last)];
    const { epoch } = node.term;
    if (before === node.self.id && leader !== before) this.log.info({ epoch }, "this node no longer leads");
    if (leader !== undefined && leader !== before)
      this.log.info({ leader, epoch }, `${leader === node.self.id ? "this node" : leader} leads the cluster`);
    if (node.others === last?.others) return;
    const [now, then] = [node, last].map((one) => one?.others.map(({ id }) => id) ?? []) as [string[], string[]];
    for (const id of now) if (!then.includes(id)) this.log.info({ node: id }, `${id} is a member`);
    for (const id of then) if (!now.includes(id)) this.log.info({ node: id }, `${id} is no longer a member`);
  }
}
