import type { Knex } from "knex";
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
    return new Map((await this.#entries().select()).map((entry) => [entry.name, entry]));
  }

  async find(name: string): Promise<ScheduleEntry | undefined> {
    return this.#entries().where({ name }).first();
  }

  async change(name: string, change: ScheduleChange): Promise<void> {
    await this.#entries()
      .insert({ name, ...change })
      .onConflict("name")
      .merge();
  }

  /** Gives false, and changes nothing, if someone else has fired or paused it since it was read. */
  async advance({ name, due }: ScheduleEntry, change: ScheduleChange): Promise<boolean> {
    return (await this.#entries().where({ name, due, pausedBy: null }).update(change)) > 0;
  }

  /** Forgets the schedules that nobody has kept for long: those of removed tasks and nodes. */
  async prune(now: number): Promise<void> {
    await this.#entries()
      .where("due", "<", now - FORGOTTEN_AFTER_MS)
      .delete();
  }

  #entries(): Knex.QueryBuilder<ScheduleEntry, ScheduleEntry[]> {
    return this.db<ScheduleEntry, ScheduleEntry[]>("schedules");
  }
}
