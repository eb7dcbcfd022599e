import type { Knex } from "knex";
import type { Logger } from "pino";
import type { Leadership, OtherNode } from "../../cluster/leadership.ts";
import type { Diagnostic } from "../../rdf/diagnostic.ts";
import { mistakeIn, type ServedTask } from "./rule-version.ts";
import { ScheduleBook, scheduleName } from "./schedule-book.ts";

/** Finds the tasks whose rule or plug-ins on this node are not those of the others, and says so. */
export class VersionCheck {
  #differing = new Set<string>();
  #others: OtherNode[] = [];

  constructor(
    private readonly db: Knex,
    private readonly leadership: Leadership,
    private readonly log: Logger,
  ) {}

  differing(): string[] {
    return [...this.#differing];
  }

  /** A rule is saved in one node's folder only, so whoever edits it must hear which nodes it has not reached. */
  remarksOn(file: string, tasks: ServedTask[]): Diagnostic[] {
    const lacks = ({ versions }: OtherNode): boolean =>
      tasks.some(({ plan, version }) => versions[plan.id] !== version);
    const ids = this.#others.filter(lacks).map(({ id }) => id);
    if (ids.length === 0) return [];
    const message = `this version is not on the ${ids.length === 1 ? "node" : "nodes"} ${ids.join(", ")}`;
    const hint = "unless the nodes share the rule folder, copy the file there: only the leader's version is scheduled";
    return [{ ...mistakeIn(file, "not-on-every-node", message, hint), severity: "warning" }];
  }

  async compare(tasks: ServedTask[]): Promise<void> {
    this.#others = await this.leadership.otherNodes();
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
