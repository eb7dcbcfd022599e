import type { Knex } from "knex";
import type { Logger } from "pino";
import { messageOf } from "../../engine/errors.ts";
import { parseAutotime } from "../../rdf/autotime.ts";
import { ScheduleBook } from "./schedule-book.ts";
import type { Scheduled } from "./scheduler.ts";

export interface Chore {
  name: string;
  /** As in a rule's `autotime`. */
  autotime: string;
  /** True for work on a node's own files. Other chores run on the leader alone. */
  onEveryNode?: boolean;
  run(): Promise<void>;
}

/** Housekeeping on the scheduler. A chore never overlaps itself on a node, and its failure touches nothing else. */
export class ScheduledChore implements Scheduled {
  readonly name: string;
  readonly schedule: Scheduled["schedule"];
  readonly isLocal: boolean;
  #running: Promise<void> | undefined;

  constructor(
    readonly chore: Chore,
    /** Tells this node from the others that share the database. */
    node: string,
    private readonly db: Knex,
    private readonly log: Logger,
  ) {
    const schedule = parseAutotime(chore.autotime);
    if (!schedule) throw new Error(`chore "${chore.name}" has the invalid autotime "${chore.autotime}"`);
    this.schedule = schedule;
    this.isLocal = chore.onEveryNode ?? false;
    this.name = `chore ${chore.name}${this.isLocal ? ` on ${node}` : ""}`;
  }

  /** Resolves when the turn in hand, if there is one, is over. */
  get idle(): Promise<void> {
    return this.#running ?? Promise.resolve();
  }

  isBusy(): Promise<boolean> {
    return Promise.resolve(this.#running !== undefined);
  }

  record(_due: number, db: Knex.Transaction): Promise<void> {
    return new ScheduleBook(db).change(this.name, { startedAt: Date.now(), endedAt: null, error: null });
  }

  fired(): void {
    this.#running = this.#takeTurn()
      .catch((error: unknown) => this.log.error({ chore: this.chore.name, err: error }, "a chore's end was not noted"))
      .finally(() => (this.#running = undefined));
  }

  async #takeTurn(): Promise<void> {
    let error: string | null = null;
    try {
      await this.chore.run();
    } catch (thrown) {
      error = messageOf(thrown);
      this.log.error({ chore: this.chore.name, err: thrown }, "a chore failed");
    }
    await new ScheduleBook(this.db).change(this.name, { endedAt: Date.now(), error });
  }
}
