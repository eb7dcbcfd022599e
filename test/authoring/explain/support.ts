import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll } from "vitest";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { inspect } from "../../../authoring/explain/inspect.ts";
import { RuleText } from "../../../authoring/rule-text/rule-text.ts";
import { describeTrial } from "../../../authoring/trial/describe.ts";
import { Workbench } from "../../../authoring/workbench.ts";
import { Extractor } from "../../../filters/page/extractor.ts";
import { compileText } from "../../../services/rules/load.ts";

export const URL = "https://site.example/list";
export const ruleWith = (inside) => `<task id="t"><filter id="f" in="${URL}">${inside}</filter></task>`;
export const pageOf = (text, url = URL) => ({ url, contentType: "", bytes: Buffer.from(text) });
export const compile = async (text, file = "rule.xml") => (await compileText(file, text)).plans[0];

/** A trial of one page, in this thread. */
export async function tryOn(text, source) {
  const plan = await compile(text);
  const extraction = {
    filters: ["f"],
    source: { kind: "page", status: 200, ...pageOf(source) },
    now: 0,
    ancestors: {},
    state: {},
    inspect: true,
  };
  const result = await new Extractor(plan, { inspect }).extract(extraction);
  const visits = [
    { id: "p", extraction, result, isPlaced: true, isFurther: false, exchange: { answer: { fetchedAt: 0 } } },
  ];
  return describeTrial({ plan, visits, problems: [], warnings: [], cutShort: new Set() }, new RuleText(text));
}

/** One set of workers and one cache for a test file. Each test's site has its own port, and so its own pages. */
export function sharedWorkbench() {
  const state = mkdtempSync(path.join(tmpdir(), "sluice-test-"));
  const workbench = new Workbench(new StateFolder(state));
  afterAll(async () => {
    await workbench.close();
    rmSync(state, { recursive: true, force: true });
  });
  return workbench;
}
