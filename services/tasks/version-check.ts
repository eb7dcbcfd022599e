import type { Knex } from "knex";
import type { Logger } from "pino";
import type { Leadership, OtherNode } from "../../cluster/leadership.ts";
import { mistakeIn, type ServedTask } from "../../engine/contracts/rule-version.ts";
import type { Diagnostic } from "../../rdf/diagnostic.ts";
import { ScheduleBook, scheduleName } from "./schedule-book.ts";

const SPREADS_WITHIN_MS = 15_000;

/** Finds the tasks whose rule or plug-ins on this node are not those of the others, and says so. */
export class VersionCheck {
  #differing = new Set<string>();
  #others: OtherNode[] = [];
  /** By version, when this node first had it. */
  #since = new Map<string, number>();

  constructor(
    private readonly db: Knex,
    private readonly leadership: Leadership,
    private readonly log: Logger,
    /** Whether rules are passed on to the other nodes, which takes a moment. */
    private readonly isSynced: boolean,
  ) {}

  differing(): string[] {
    return [...this.#differing];
  }

  /** Whoever edits a rule must hear which nodes it has not reached. */
  remarksOn(file: string, tasks: ServedTask[]): Diagnostic[] {
    const lacks = ({ versions }: OtherNode): boolean =>
      tasks.some(({ plan, version }) => versions[plan.id] !== version);
    const ids = this.#others.filter(lacks).map(({ id }) => id);
    if (ids.length === 0 || tasks.some(({ version }) => this.#isOnItsWay(version))) return [];
    const message = `this version is not on the ${ids.length === 1 ? "node" : "nodes"} ${ids.join(", ")}`;
    const hint = this.isSynced
      ? "see the log there: its rule folder may be read-only, or it may lack a package or a variable that the rule needs"
      : "unless the nodes share the rule folder, copy the file there: only the leader's version is scheduled";
    return [{ ...mistakeIn(file, "not-on-every-node", message, hint), severity: "warning" }];
  }

  #isOnItsWay(version: string): boolean {
    return this.isSynced && Date.now() - (this.#since.get(version) ?? Date.now()) < SPREADS_WITHIN_MS;
  }

  async compare(tasks: ServedTask[]): Promise<void> {
    this.#others = await this.leadership.otherNodes();
    const entries = await new ScheduleBook(this.db).all();
    this.#since = new Map(tasks.map(({ version }) => [version, this.#since.get(version) ?? Date.now()]));
    const before = this.#differing;
    this.#differing = new Set();
    for (const { plan, file, version } of tasks) {
      const leaders = this.leadership.isLeader ? version : (entries.get(scheduleName(plan.id))?.version ?? version);
      const detail = { task: plan.id, file, version, leaders };
      if (leaders !== version) this.#differing.add(plan.id);
      if (this.isSynced) continue;
      if (leaders !== version && !before.has(plan.id))
        this.log.warn(detail, "this node has another version of a rule or its plug-ins, and takes none of its work");
      if (leaders === version && before.has(plan.id)) this.log.info(detail, "a rule is the same as the leader's again");
    }
  }
}
