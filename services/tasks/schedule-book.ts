import type { Knex } from "knex";
import { toColumns, toFields } from "./tables.ts";
import type { Appointment } from "./timetable.ts";

const FORGOTTEN_AFTER_MS = 90 * 86_400_000;

/** The stored side of a task's or a chore's schedule. */
export interface ScheduleEntry extends Appointment {
  name: string;
  pausedBy: string | null;
  /** Of a task: the leader's version of its rule. */
  version: string | null;
  /** Of a chore: its last turn. */
  startedAt: number | null;
  endedAt: number | null;
  error: string | null;
}

export type ScheduleChange = Partial<Omit<ScheduleEntry, "name">>;

export const scheduleName = (task: string): string => `task ${task}`;

/** When each task and chore is next due. */
export class ScheduleBook {
  constructor(private readonly db: Knex) {}

  async all(): Promise<Map<string, ScheduleEntry>> {
    return new Map((await this.#read({})).map((entry) => [entry.name, entry]));
  }

  async find(name: string): Promise<ScheduleEntry | undefined> {
    return (await this.#read({ name }))[0];
  }

  async change(name: string, change: ScheduleChange): Promise<void> {
    await this.#entries()
      .insert(toColumns({ name, ...change }))
      .onConflict("name")
      .merge();
  }

  /** Gives false, and changes nothing, if someone else has fired or paused it since it was read. */
  async advance({ name, due }: ScheduleEntry, change: ScheduleChange): Promise<boolean> {
    return (await this.#entries().where({ name, due, paused_by: null }).update(toColumns(change))) > 0;
  }

  /** Forgets the schedules that nobody has kept for long: those of removed tasks and nodes. */
  async prune(now: number): Promise<void> {
    await this.#entries()
      .where("due", "<", now - FORGOTTEN_AFTER_MS)
      .delete();
  }

  async #read(condition: { name?: string }): Promise<ScheduleEntry[]> {
    return (await this.#entries().where(condition)).map(toFields) as ScheduleEntry[];
  }

  #entries(): Knex.QueryBuilder<Record<string, unknown>, object[]> {
    return this.db("schedules");
  }
}
