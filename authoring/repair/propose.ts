import { codeOf } from "../../engine/errors.ts";
import { once } from "../../engine/lazy.ts";
import type { Plan } from "../../rdf/plan.ts";
import { goodPages } from "../../services/drift/good-pages.ts";
import { chooseTasks, compileText } from "../../services/rules/load.ts";
import type { GoodSpecimen } from "../trial/inputs.ts";
import { SavedTest } from "../trial/saved.ts";
import type { TryOptions, Workbench } from "../workbench.ts";
import { repairTask } from "./repair.ts";
import type { RepairReport } from "./report.ts";

export interface RepairOrder extends Pick<TryOptions, "freshSince" | "signal"> {
  file: string;
  /** What the diff calls the file. */
  name: string;
  text: string;
  task: string;
  params?: Record<string, string>;
}

/** Compares with the pages that the task's runs kept or, for a filter that has none, with those of its saved test. */
export async function proposeRepair(workbench: Workbench, order: RepairOrder): Promise<RepairReport> {
  const { file, name, text, task, params, freshSince, signal } = order;
  const compile = async (rule: string): Promise<Plan> =>
    chooseTasks((await compileText(file, rule, params)).plans, { task })[0];
  const plan = await compile(text);
  const ids = plan.filters.map(({ id }) => id);
  const saved = new SavedTest(file, plan);
  const savedSpecimens = once(() => saved.specimens(workbench.workers, signal));
  const fromRuns = async (filter: string): Promise<GoodSpecimen[]> => {
    const kept = await workbench.folder
      .readStore((store) => goodPages(store, task, filter))
      .catch((error: unknown) => {
        if (codeOf(error) === "no-state") return [];
        throw error;
      });
    return kept
      .filter((page) => ids.includes(page.filter))
      .map(({ page, filter: reader, ancestors, keptAt, rows }) => ({
        page,
        readers: [reader],
        ancestors,
        now: keptAt,
        rows,
      }));
  };
  return repairTask(name, text, {
    compile,
    try: (variant) => workbench.try(variant, { freshSince, signal }),
    fetchAgain: (variant, specimen) => workbench.fetchAgain(variant, specimen, { freshSince, signal }),
    async goodSpecimens(filter) {
      const kept = await fromRuns(filter);
      return kept.length > 0 || !saved.exists ? kept : (await savedSpecimens())(filter);
    },
  });
}
