import { EventEmitter } from "node:events";
import type { Member, Message } from "../protocol/messages.ts";
import { type Event, leaderOf, type LeaseRequest, type Node, type Step, TICK_MS } from "../protocol/state.ts";
import { start, step } from "../protocol/step.ts";
import type { Lease } from "./lease.ts";

/** Runs the protocol in real time. It emits `step` after each event, and `trouble` when the database fails it. */
export class Driver extends EventEmitter<{ step: []; trouble: [unknown] }> {
  #node: Node;
  #consulting = Promise.resolve();
  #unanswered = 0;
  readonly #ticks: NodeJS.Timeout;

  constructor(
    self: Member,
    seeds: string[],
    private readonly lease: Lease,
    private readonly send: (to: string, from: Member, message: Message) => void,
  ) {
    super();
    const first = start(self, seeds, performance.now());
    this.#node = first.node;
    this.#carryOut(first);
    this.#ticks = setInterval(() => this.dispatch({ type: "tick" }), TICK_MS);
  }

  get node(): Node {
    return this.#node;
  }

  get leader(): string | undefined {
    return leaderOf(this.#node);
  }

  /** True only while the lease lasts, even if no tick has come since a pause. */
  get isLeader(): boolean {
    const { role } = this.#node;
    return role.name === "leading" && performance.now() < role.until;
  }

  dispatch(event: Event): void {
    const next = step(this.#node, event, performance.now());
    this.#node = next.node;
    this.#carryOut(next);
    this.emit("step");
  }

  /** Resolves after the first step that makes the condition true, or when the time is up. Gives which it was. */
  until(condition: () => boolean, timeoutMs: number): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        this.off("step", check);
        resolve(condition());
      };
      const check = (): void => (condition() ? end() : undefined);
      const timer = setTimeout(end, timeoutMs);
      this.on("step", check);
      check();
    });
  }

  async leave(timeoutMs: number): Promise<void> {
    this.dispatch({ type: "leave" });
    await this.until(() => this.#node.role.name === "left", timeoutMs);
    clearInterval(this.#ticks);
    // An answer may bring a lease that has to be released in turn.
    while (this.#unanswered > 0) await this.#consulting;
    await this.lease.close();
  }

  #carryOut({ node, send, lease }: Step): void {
    for (const { to, message } of send) this.send(to, node.self, message);
    // The protocol asks again soon enough, so requests need not pile up behind a database that is slow.
    for (const request of lease)
      if (request.type === "release" || this.#unanswered < 2) {
        this.#unanswered++;
        this.#consulting = this.#consulting.then(() => this.#consult(request)).finally(() => this.#unanswered--);
      }
  }

  async #consult(request: LeaseRequest): Promise<void> {
    const askedAt = performance.now();
    const members = [this.#node.self, ...this.#node.others].map(({ id }) => id);
    const answer = await this.lease
      .consult(request, members)
      .catch((error: unknown) => void this.emit("trouble", error));
    if (answer) this.dispatch({ type: "lease", askedAt, ...answer });
  }
}
