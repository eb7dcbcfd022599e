import type { Knex } from "knex";
import type { Logger } from "pino";
import type { Leadership } from "../../cluster/leadership.ts";
import type { ServedTask } from "./rule-version.ts";
import { ScheduleBook, scheduleName } from "./schedule-book.ts";

/** Finds the tasks whose rule or plug-ins on this node are not the leader's, and says so. */
export class VersionCheck {
  #differing = new Set<string>();

  constructor(
    private readonly db: Knex,
    private readonly leadership: Leadership,
    private readonly log: Logger,
  ) {}

  differing(): string[] {
    return [...this.#differing];
  }

  async compare(tasks: ServedTask[]): Promise<void> {
    const entries = await new ScheduleBook(this.db).all();
    const before = this.#differing;
    this.#differing = new Set();
    for (const { plan, file, version } of tasks) {
      const leaders = this.leadership.isLeader ? version : (entries.get(scheduleName(plan.id))?.version ?? version);
      const detail = { task: plan.id, file, version, leaders };
      if (leaders !== version) this.#differing.add(plan.id);
      if (leaders !== version && !before.has(plan.id))
        this.log.warn(detail, "this node has another version of a rule or its plug-ins, and takes none of its work");
      if (leaders === version && before.has(plan.id)) this.log.info(detail, "a rule is the same as the leader's again");
    }
  }
}
