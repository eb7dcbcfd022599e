// The pages and rows that `sluice test --save` keeps beside a rule file.
import { existsSync } from "node:fs";
import { readdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { diffArrays } from "diff";
import * as z from "zod";
import { writeWhole } from "../../adapters/files/write-whole.ts";
import { codeOf, ConflictError, diskError, messageOf, NotFoundError, UsageError } from "../../engine/errors.ts";
import type { Extracting } from "../../engine/workers/readers.ts";
import { machineZone } from "../../engine/time.ts";
import { digestOf, type Values } from "../../engine/values.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { filterOf, type Plan } from "../../rdf/plan.ts";
import type { RuleText } from "../rule-text/rule-text.ts";
import { describeTrial, rowsIn } from "./describe.ts";
import { type GoodSpecimen, specimenOf } from "./inputs.ts";
import { Masks } from "./masks.ts";
import { type Check, type Difference, valuesSchema } from "./report.ts";
import { AnswerCache } from "./answer-cache.ts";
import { resultsOf, runTrial, type Trial } from "./trial.ts";

const FORMAT_VERSION = 1;
const OWN_FILE = /^[\da-f]{16}\.\w+$/;

const expectedSchema = z.object({
  version: z.literal(FORMAT_VERSION),
  now: z.iso.datetime(),
  timezone: z.string().optional(),
  localZone: z.string().optional(),
  pages: z.number().int().positive(),
  filter: z.string().optional(),
  rows: z.record(z.string(), z.array(valuesSchema)),
});
type Expected = z.infer<typeof expectedSchema>;

interface Replay {
  trial: Trial;
  /** How many rows were expected. */
  rows: number;
  differences: Difference[];
}

export class SavedTest {
  /** Such as `news.test/headlines`, for the task `headlines` of `news.xml`. */
  readonly folder: string;
  readonly #expectedFile: string;
  readonly #masks: Masks;
  readonly #answers: AnswerCache;

  constructor(
    ruleFile: string,
    private readonly plan: Plan,
  ) {
    const { dir, name } = path.parse(ruleFile);
    this.folder = path.join(
      dir,
      `${name}.test`,
      /^[\p{L}\p{N}_-]+$/u.test(plan.id) ? plan.id : digestOf(plan.id).slice(0, 16),
    );
    this.#expectedFile = path.join(this.folder, "expected.json");
    this.#masks = new Masks(plan);
    this.#answers = new AnswerCache(path.join(this.folder, "pages"), this.#masks);
  }

  get exists(): boolean {
    return existsSync(this.#expectedFile);
  }

  /** Replaces what was saved before, unless a page failed or there is no row to expect. */
  async save(trial: Trial): Promise<void> {
    const failed = trial.problems.find(({ kind }) => kind === "page");
    const hasRows = Object.values(this.#rowsOf(trial)).some(({ length }) => length > 0);
    if (failed || !hasRows)
      throw new ConflictError(
        "not-saved",
        `nothing was saved, since ${failed ? `${failed.url || failed.filter} failed` : "the rule gave no rows"}; mend that first`,
      );
    const written = new Set<string>();
    for (const { question, answer } of trial.exchanges)
      for (const name of await this.#answers.put(question, answer)) written.add(name);
    // Git would otherwise change the pages' line ends on Windows.
    await writeWhole(path.join(this.#answers.folder, ".gitattributes"), "* -text\n");
    const expected: Expected = {
      version: FORMAT_VERSION,
      now: new Date(trial.now).toISOString(),
      timezone: this.plan.timezone,
      localZone: machineZone(),
      pages: trial.pages,
      filter: trial.filter,
      rows: this.#rowsOf(trial),
    };
    await writeWhole(this.#expectedFile, `${JSON.stringify(expected, null, 2)}\n`);
    for (const name of await readdir(this.#answers.folder).catch(() => []))
      if (OWN_FILE.test(name) && !written.has(name)) await rm(path.join(this.#answers.folder, name));
  }

  async check(workers: Extracting, rule: RuleText, only?: string, signal?: AbortSignal): Promise<Check> {
    const { trial, rows, differences } = await this.replay(workers, only, signal);
    const passed = differences.length === 0 && trial.problems.every(({ kind }) => kind !== "page");
    return { passed, rows, differences, trial: describeTrial(trial, rule) };
  }

  /** Runs the rule on the saved pages alone, at the time when they were saved. */
  async replay(workers: Extracting, only?: string, signal?: AbortSignal): Promise<Replay> {
    const { now, timezone, localZone, pages, filter: saved, rows } = await this.#expected();
    const plan = { ...this.plan, timezone: this.plan.timezone ?? timezone, localZone };
    const isKnown = (id: string | undefined): boolean => plan.filters.some((filter) => filter.id === id);
    if (only !== undefined && isKnown(only) && !Object.hasOwn(rows, only))
      throw new UsageError(
        "not-saved",
        `no rows of filter "${only}" are saved in ${this.folder}; save again with --save`,
      );
    const filter = only ?? (isKnown(saved) ? saved : undefined);
    const trial = await runTrial(plan, {
      supply: { answers: this.#answers },
      workers,
      now: Date.parse(now),
      pages,
      filter,
      signal,
    });
    const actual = this.#rowsOf(trial);
    const ids = only === undefined ? [...new Set([...Object.keys(rows), ...Object.keys(actual)])] : [only];
    return {
      trial,
      rows: ids.reduce((sum, id) => sum + (rows[id]?.length ?? 0), 0),
      differences: ids.flatMap((id) => compare(id, this.#masks.hideInRows(rows[id] ?? []), actual[id] ?? [])),
    };
  }

  /** For each filter, the saved pages on which it gave rows. */
  async specimens(workers: Extracting, signal?: AbortSignal): Promise<(filter: string) => GoodSpecimen[]> {
    const { trial } = await this.replay(workers, undefined, signal);
    const { rows } = await this.#expected();
    return (id) => {
      const visits = trial.visits.filter(({ result }) => resultsOf(id, result.results).length > 0);
      const counts = visits.map((visit) => rowsIn(visit, filterOf(this.plan, id)).length);
      // The rule may have been edited since, so the saved rows are the truth, as far as their pages can be told.
      const saved = rows[id] ?? [];
      const isAligned = counts.reduce((sum, count) => sum + count, 0) === saved.length;
      let from = 0;
      return visits.flatMap((visit, at) => {
        const count = isAligned ? (counts[at] ?? 0) : saved.length === visits.length ? 1 : saved.length;
        const [specimen, own] = [specimenOf(visit), saved.slice(from, (from += count))];
        return specimen && own.length > 0 ? { ...specimen, rows: own } : [];
      });
    };
  }

  #rowsOf({ visits, filter: only }: Trial): Expected["rows"] {
    const { plan } = this;
    const filters = only === undefined ? plan.filters : filterOf(plan, only).path.map((id) => filterOf(plan, id));
    return this.#masks.hideInRows(
      Object.fromEntries(filters.map((filter) => [filter.id, visits.flatMap((visit) => rowsIn(visit, filter))])),
    );
  }

  async #expected(): Promise<Expected> {
    const file = this.#expectedFile;
    const bytes = await readFile(file).catch((error: unknown) => {
      if (codeOf(error) !== "ENOENT") throw diskError(error, file) ?? error;
      throw new NotFoundError(
        "not-saved",
        `nothing is saved for task "${this.plan.id}" in ${this.folder}; save a test first, with --save`,
      );
    });
    const damaged = (reason: string): UsageError => new UsageError("saved-test", `${file} ${reason}`);
    let data: { version?: unknown } | null;
    try {
      data = JSON.parse(decodeText(bytes)) as typeof data;
    } catch (error) {
      throw damaged(`is no JSON (${messageOf(error)}); mend it, or save again with --save`);
    }
    if (Number(data?.version) > FORMAT_VERSION)
      throw damaged("is from a newer Sluicebox; upgrade, or save again with --save");
    const { data: expected, error } = expectedSchema.safeParse(data);
    if (!expected)
      throw damaged(`has a wrong "${error.issues[0]?.path.join(".")}"; mend it, or save again with --save`);
    return expected;
  }
}

/** One row more or less does not make all those after it differ. */
function compare(filter: string, expected: Values[], actual: Values[]): Difference[] {
  const differences: Difference[] = [];
  const parts = diffArrays(expected, actual, { comparator: isDeepStrictEqual, maxEditLength: 2000 }) ?? [
    { removed: true, added: false, value: expected },
    { removed: false, added: true, value: actual },
  ];
  let [before, after] = [0, 0];
  for (const [index, { removed, added, value }] of parts.entries()) {
    if (added && parts[index - 1]?.removed) continue;
    const next = parts[index + 1];
    const [gone, come] = [added ? [] : value, removed ? (next?.added ? next.value : []) : value];
    for (let at = 0; (removed || added) && at < Math.max(gone.length, come.length); at++) {
      const [was, is] = [gone[at], come[at]];
      if (!was || !is) differences.push({ filter, row: (was ? before : after) + at + 1, expected: was, actual: is });
      else
        for (const key of new Set([...Object.keys(was), ...Object.keys(is)]))
          if (!isDeepStrictEqual(was[key], is[key]))
            differences.push({ filter, row: before + at + 1, key, expected: was[key], actual: is[key] });
    }
    [before, after] = [before + gone.length, after + come.length];
  }
  return differences;
}
