import { createTwoFilesPatch } from "diff";
import { codeOf, messageOf, NotFoundError } from "../../engine/errors.ts";
import { secretsOf } from "../../engine/secrets/secrets.ts";
import { filterOf, type FilterPlan, type Plan } from "../../rdf/plan.ts";
import { within } from "../explain/explanation.ts";
import { RuleText } from "../rule-text/rule-text.ts";
import { describeTrial } from "../trial/describe.ts";
import { type GoodSpecimen, type Specimen, specimenOf, Workpiece } from "../trial/inputs.ts";
import type { Trial } from "../trial/trial.ts";
import { type FilterRepair, repairFilter } from "./filter.ts";
import type { RepairReport } from "./report.ts";
import { rewriteFilter } from "./rewrite.ts";

const FILTER_TIMEOUT_MS = 60_000;

export interface RepairHost {
  compile(text: string): Promise<Plan>;
  /** On today's pages. */
  try(plan: Plan): Promise<Trial>;
  goodSpecimens(filter: string): Promise<GoodSpecimen[]>;
  /** Today's version of a page that was kept. None if it is gone. */
  fetchAgain(plan: Plan, specimen: Specimen): Promise<Specimen | undefined>;
}

/** Mends a task's filters from the root down, since those below have nothing to read until then. It writes nothing. */
export async function repairTask(name: string, text: string, host: RepairHost): Promise<RepairReport> {
  let [rule, plan] = [new RuleText(text), await host.compile(text)];
  const good = new Map<string, GoodSpecimen[]>();
  for (const { id } of plan.filters) good.set(id, await host.goodSpecimens(id));
  if ([...good.values()].every(({ length }) => length === 0))
    throw new NotFoundError(
      "no-good-page",
      `no page is kept on which task "${plan.id}" worked. A run keeps some in its --state, and "sluice test --save" beside the rule; "sluice test" explains what fails now`,
    );

  const original = plan;
  const { changes, abstentions }: Omit<FilterRepair, "filter"> = { changes: [], abstentions: [] };
  let trial = await host.try(plan);
  for (const { id } of original.filters) {
    const [filter, specimens] = [filterOf(plan, id), good.get(id) ?? []];
    const abstain = (reason: string): void => void abstentions.push({ filter: id, part: "rows", reason });
    const today = await pagesToday(trial, filter, specimens, host);
    const hasRows = describeTrial(trial).filters.some((each) => each.id === id && each.rowCount > 0);
    if (specimens.length === 0 || today.length === 0 || (filter.class && !hasRows)) {
      const failure = trial.problems.find((problem) => problem.filter.split(", ").includes(id));
      const why =
        today.length === 0
          ? failure && `${failure.url} cannot be read: ${failure.message}`
          : specimens.length === 0
            ? "no page is kept on which it worked"
            : "its rows come from a class, which has no selectors to mend";
      if (!hasRows && why) abstain(`it gives no rows, and ${why}`);
      continue;
    }
    // A filter below reads the text of the old page as the old rule cut it.
    const keepsakes = specimens.map(({ rows, ...specimen }) => ({
      workpiece: new Workpiece(original, specimen),
      rows,
    }));
    const workpieces = today.map((specimen) => new Workpiece(plan, specimen));
    const repair = within(FILTER_TIMEOUT_MS, () => repairFilter(filter, keepsakes, workpieces));
    if (!repair) abstain("comparing its pages took too long");
    abstentions.push(...(repair?.abstentions ?? []));
    if (!repair || repair.changes.length === 0) continue;
    try {
      const edited = rewriteFilter(rule, plan.id, filter, repair.filter);
      [rule, plan] = [edited, await host.compile(edited.text)];
    } catch (error) {
      if (codeOf(error) !== "not-editable") throw error;
      abstain(messageOf(error));
      continue;
    }
    changes.push(...repair.changes);
    trial = await host.try(plan);
  }
  const { redact } = secretsOf(plan);
  return {
    task: plan.id,
    changes: changes.map((change) => ({ ...change, evidence: redact(change.evidence) })),
    abstentions: abstentions.map((abstention) => ({ ...abstention, reason: redact(abstention.reason) })),
    diff: diffOf(name, text, rule.text),
    text: rule.text,
    trial: describeTrial(trial, rule),
  };
}

function diffOf(name: string, before: string, after: string): string {
  const [old, mended] = [before, after].map((text) => text.replace(/\r\n?/g, "\n")) as [string, string];
  return before === after
    ? ""
    : createTwoFilesPatch(name, name, old, mended, undefined, undefined, { context: 2 }).replace(
        /^(?:Index: .*\n)?=+\n/,
        "",
      );
}

/** The pages that the trial read, and the kept ones as they are now: on those the known values are surest to be. */
async function pagesToday(
  { plan, visits }: Trial,
  filter: FilterPlan,
  kept: Specimen[],
  host: RepairHost,
): Promise<Specimen[]> {
  const own = (reader: string | undefined): Specimen[] =>
    visits
      .filter(({ extraction }) => extraction.filters.includes(reader ?? ""))
      .flatMap((visit) => specimenOf(visit) ?? []);
  const reader = kept[0]?.readers[0] ?? filter.id;
  const specimens = own(reader);
  // An address alone does not say what was posted to it.
  const { path, request, page } = filterOf(plan, reader);
  if (request.method !== "GET" || page?.kind === "form" || (path.length === 1 && specimens.length === 0))
    return specimens;
  for (const specimen of kept.filter(({ page: { url } }) => !specimens.some((other) => other.page.url === url))) {
    const again = await host.fetchAgain(plan, specimen);
    if (again) specimens.push({ ...again, asked: specimen.page.url });
  }
  return specimens;
}
