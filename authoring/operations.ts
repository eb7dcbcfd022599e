// What a server does for the rule editor, in its child processes.
import { type StateAddress, StateFolder } from "../adapters/state/state-folder.ts";
import { codeOf, messageOf, NotFoundError, SluiceError, UsageError } from "../engine/errors.ts";
import { type Diagnostic, RuleError } from "../rdf/diagnostic.ts";
import { filterOf } from "../rdf/plan.ts";
import { chooseTasks, compileText } from "../services/rules/load.ts";
import type { InitOptions } from "./init/init.ts";
import type { WrittenRule } from "./init/write-rule.ts";
import type { RepairOrder } from "./repair/propose.ts";
import type { RepairReport } from "./repair/report.ts";
import { RuleText } from "./rule-text/rule-text.ts";
import { schedule, type Scheduled, type Timing } from "./rule-text/schedule.ts";
import { describeTrial } from "./trial/describe.ts";
import { specimenOf, Workpiece } from "./trial/inputs.ts";
import { pick } from "./trial/pick.ts";
import { abridge, type Check, type Choice, type Picked, type TrialReport } from "./trial/report.ts";
import { SavedTest } from "./trial/saved.ts";
import type { Trial } from "./trial/trial.ts";
import { Workbench } from "./workbench.ts";

export interface Order {
  state: StateAddress;
  /** Absolute. */
  file: string;
  text: string;
  params?: Record<string, string>;
  task?: string;
  filter?: string;
  pages?: number;
  freshSince?: number;
}

/** A process serves one server, and so one state folder. */
let warm: Workbench | undefined;

function workbenchFor({ state }: Pick<Order, "state">): Workbench {
  return (warm ??= new Workbench(new StateFolder(...state)));
}

async function run(
  order: Order,
  signal: AbortSignal,
): Promise<{ trial: Trial; tasks: string[]; diagnostics: Diagnostic[] }> {
  const { plans, warnings } = await compileText(order.file, order.text, order.params);
  const { filter, pages, freshSince } = order;
  const trial = await workbenchFor(order)
    .try(chooseTasks(plans, order)[0], { filter, pages, freshSince, signal })
    .catch((error: unknown) => {
      // It is the rule that is wrong, and not the server.
      throw codeOf(error) === "login" ? new UsageError("login", messageOf(error)) : error;
    });
  return { trial, tasks: plans.map(({ id }) => id), diagnostics: warnings };
}

/** A rule that is being typed is wrong most of the time, so its mistakes are an answer like any other. */
export async function tryRule(
  order: Order,
  signal: AbortSignal,
): Promise<{ diagnostics: Diagnostic[]; tasks: string[]; trial?: TrialReport }> {
  try {
    const { trial, ...rest } = await run(order, signal);
    return { ...rest, trial: abridge(describeTrial(trial, new RuleText(order.text))) };
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    return { diagnostics: error.diagnostics, tasks: [] };
  }
}

function workpieceIn(trial: Trial, page: string, filter?: string): Workpiece {
  const line = filter === undefined ? undefined : filterOf(trial.plan, filter).path;
  const visit = trial.visits.findLast(
    ({ id, extraction }) => id === page && extraction.filters.some((reader) => line?.includes(reader) ?? true),
  );
  const specimen = visit && specimenOf(visit);
  if (!specimen)
    throw new NotFoundError(
      "unknown-page",
      "the rule no longer reads that page; try it again, and choose one of its pages",
    );
  return new Workpiece(trial.plan, specimen);
}

export async function showPage(
  order: Order & { page: string },
  signal: AbortSignal,
): Promise<{ source: string; html?: string }> {
  const { page } = workpieceIn((await run(order, signal)).trial, order.page);
  const { source } = page.piece;
  const { sanitizePage } = await import("../services/previews/sanitize.ts");
  const { isHtml } = await import("./explain/inspect.ts");
  return { source, html: isHtml(page) ? sanitizePage(source, { numbered: true }) : undefined };
}

export async function pickElement(
  order: Order & Choice & { page: string; filter: string },
  signal: AbortSignal,
): Promise<Picked> {
  const { trial } = await run(order, signal);
  const { plan } = trial;
  return pick(
    new RuleText(order.text),
    plan,
    filterOf(plan, order.filter),
    workpieceIn(trial, order.page, order.filter),
    order,
  );
}

export function scheduleTask({
  text,
  task,
  timing,
}: {
  text: string;
  task: string;
  timing?: Timing;
}): Promise<Scheduled> {
  return Promise.resolve(schedule(new RuleText(text), task, timing, Date.now()));
}

export async function saveTest(order: Order, signal: AbortSignal): Promise<TrialReport> {
  const { trial } = await run(order, signal);
  await new SavedTest(order.file, trial.plan).save(trial);
  return abridge(describeTrial(trial, new RuleText(order.text)));
}

export async function checkTest(order: Order, signal: AbortSignal): Promise<Check> {
  const [plan] = chooseTasks((await compileText(order.file, order.text, order.params)).plans, order);
  const check = await new SavedTest(order.file, plan).check(
    workbenchFor(order).workers,
    new RuleText(order.text),
    order.filter,
    signal,
  );
  return { ...check, trial: abridge(check.trial) };
}

export async function repairRule(
  order: Pick<Order, "state"> & RepairOrder,
  signal: AbortSignal,
): Promise<RepairReport> {
  return (await import("./repair/propose.ts")).proposeRepair(workbenchFor(order), { ...order, signal });
}

/** A page that cannot be read, or has no list, is no fault of the server's. */
export async function writeRule(options: InitOptions, signal: AbortSignal): Promise<WrittenRule> {
  return (await import("./init/init.ts")).initRule(options, signal).catch((error: unknown) => {
    throw error instanceof SluiceError ? new UsageError(error.code, error.message) : error;
  });
}
