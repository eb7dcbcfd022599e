import { Notifier } from "../../engine/waiting.ts";
import type { Member } from "../protocol/messages.ts";
import type { Follower } from "./shards/follower.ts";
import { slotsBeingBuilt } from "./shards/progress.ts";
import { ownersOfSlots, SLOTS } from "./shards/slots.ts";

const POLL_MS = 250;
const HAND_OVER_MS = 1000;

export interface KeeperHost {
  /** With this node first. Empty until it knows the others, so that it does not begin to copy every slot. */
  members(): Promise<Member[]>;
  /** The slots that another node both has in full and means to keep. */
  keptBy(id: string): Promise<number[]>;
  onTrouble(error: unknown): void;
}

/** Has a node's shard follow the shared store, take on the slots that fall to it, and give up the others. */
export class Keeper {
  readonly #waiting = new Set<{ sequence: number; resolve(): void }>();
  readonly #notifier = new Notifier();
  readonly #running: Promise<void>;
  #placement = { members: "", owners: [] as string[], wanted: [] as number[] };
  #handingOver: Promise<void> | undefined;
  #handedOverAt = 0;
  #isClosed = false;

  constructor(
    private readonly follower: Follower,
    private readonly host: KeeperHost,
  ) {
    this.#running = this.#run();
  }

  /** Resolves once the shard has the changes up to `sequence`, or when the time is up. */
  reach(sequence: number, waitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const waiter = {
        sequence,
        resolve: (): void => {
          clearTimeout(timer);
          this.#waiting.delete(waiter);
          resolve();
        },
      };
      const timer = setTimeout(waiter.resolve, waitMs);
      this.#waiting.add(waiter);
      this.#notifier.notify();
    });
  }

  kept(): number[] {
    return this.follower.progress.slots.filter((slot) => this.#placement.wanted.includes(slot));
  }

  documents(): number {
    return this.follower.documents;
  }

  tidy(): Promise<void> {
    return this.follower.tidy();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#notifier.notify();
    await this.#running;
    await this.#handingOver;
    await this.follower.close();
  }

  async #run(): Promise<void> {
    while (!this.#isClosed) {
      const mayRest = await this.#step().catch((error: unknown) => (this.host.onTrouble(error), true));
      if (mayRest) await this.#notifier.wait(POLL_MS);
    }
  }

  async #step(): Promise<boolean> {
    const { follower } = this;
    const members = await this.host.members();
    this.#place(members);
    const { wanted } = this.#placement;
    if (members.length > 0) follower.drop(slotsBeingBuilt(follower.progress).filter((slot) => !wanted.includes(slot)));
    const isDone = await follower.step(wanted);
    if (members.length === 0) return isDone;
    const { sequence } = follower.progress;
    for (const waiter of this.#waiting) if (waiter.sequence <= sequence) waiter.resolve();
    if (performance.now() - this.#handedOverAt >= HAND_OVER_MS)
      this.#handingOver ??= this.#handOver()
        .catch((error: unknown) => this.host.onTrouble(error))
        .finally(() => (this.#handingOver = undefined));
    return isDone;
  }

  #place(members: Member[]): void {
    const key = JSON.stringify(members);
    if (members.length === 0 || key === this.#placement.members) return;
    const owners = ownersOfSlots(members);
    this.#placement = { members: key, owners, wanted: SLOTS.filter((slot) => owners[slot] === members[0]?.id) };
  }

  /** A slot goes on being followed and searched here until its new owner has it. */
  async #handOver(): Promise<void> {
    this.#handedOverAt = performance.now();
    const placement = this.#placement;
    const surplus = this.follower.progress.slots.filter((slot) => !placement.wanted.includes(slot));
    const owners = new Set(surplus.map((slot) => placement.owners[slot] as string));
    const kept = await Promise.all([...owners].map((id) => this.host.keptBy(id).catch((): number[] => [])));
    if (placement === this.#placement) this.follower.drop(surplus.filter((slot) => kept.flat().includes(slot)));
  }
}
