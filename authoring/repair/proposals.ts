import { readFile } from "node:fs/promises";
import path from "node:path";
import { ConflictError } from "../../engine/errors.ts";
import type { Remote } from "../../engine/processes/pool.ts";
import { digestOf } from "../../engine/values.ts";
import type { ServiceContext } from "../../services/context.ts";
import { decodeRule } from "../../services/tasks/rule-text.ts";
import type * as Operations from "../operations.ts";
import { abridge } from "../trial/report.ts";
import type { RepairReport } from "./report.ts";

const REPAIR_TIMEOUT_MS = 300_000;

/** Repairs of a server's tasks. A proposal is made again from the pages that were cached for it, so none is stored. */
export class Proposals {
  constructor(
    private readonly context: ServiceContext,
    private readonly remote: Remote<typeof Operations>,
  ) {}

  async propose(task: string, signal: AbortSignal): Promise<RepairReport & { proposal?: string }> {
    const { report, proposal } = await this.#make(task, Date.now(), signal);
    return { ...report, trial: abridge(report.trial), proposal: report.diff ? proposal : undefined };
  }

  /** Saves the repair, and gives its diff. */
  async accept(task: string, accepted: string, signal: AbortSignal): Promise<string> {
    const { name, report, proposal } = await this.#make(task, parseInt(accepted), signal);
    if (proposal !== accepted || !report.diff)
      throw new ConflictError(
        "proposal-changed",
        "the rule or its pages have changed since that repair was proposed; ask for it again",
      );
    await this.context.tasks.save(name, report.text);
    return report.diff;
  }

  async #make(
    task: string,
    freshSince: number,
    signal: AbortSignal,
  ): Promise<{ name: string; report: RepairReport; proposal: string }> {
    const { tasks, rulesFolder, state } = this.context;
    const { file, params } = tasks.get(task).source;
    const name = path.relative(rulesFolder, file).replaceAll(path.sep, "/");
    const read = async (): Promise<string> => decodeRule(await readFile(file));
    const order = { state: state.address, file, name, text: await read(), task, params, freshSince };
    const report = await this.remote.repairRule(order, { timeoutMs: REPAIR_TIMEOUT_MS, signal });
    // Someone may have saved the rule in the meantime.
    return { name, report, proposal: `${freshSince}-${digestOf([await read(), report.text])}` };
  }
}
