import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { loadTask } from "../../app/index.ts";
import { serveFolder } from "../../examples/serve.mjs";
import { ROOT, workspace } from "../support/workspace.ts";

export function freezeExamples(release) {
  const isKept = (file) => !/(\.md|\.mjs|\.db(-\w+)?|\.sluice)$/.test(file);
  cpSync(path.join(ROOT, "examples"), path.join(release, "examples"), { recursive: true, filter: isKept });
}

/** Loads each of a release's examples, and runs those that are one task, bring their pages and need no secret or proxy. */
export async function exampleFacts(release) {
  const { dir } = workspace();
  cpSync(path.join(release, "examples"), dir, { recursive: true });
  const facts = [];
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of readdirSync(dir).filter((each) => existsSync(path.join(dir, each, "RDF.xml")))) {
    const file = path.join(dir, name, "RDF.xml");
    const hasPages = existsSync(path.join(dir, name, "site"));
    const [params, rule] = [{}, readFileSync(file, "utf8")];
    const secrets = rule.match(/(?<=\$\{env\.)\w+/g) ?? [];
    for (const secret of secrets) vi.stubEnv(secret, "http://127.0.0.1/never-asked");
    if (rule.includes('<param id="site"')) {
      const site = await serveFolder(path.join(dir, hasPages ? name : "quick-start", "site"));
      onTestFinished(site.close);
      params.site = site.url;
    }
    const ids = rule.match(/(?<=<task id=")[^"]+/g) ?? [undefined];
    const tasks = await Promise.all(ids.map((id) => loadTask(file, { params, task: id })));
    for (const { id } of tasks) facts.push([name, `is the task ${id}`]);
    const [task, another] = tasks;
    if (another || secrets.length > 0 || rule.includes("<proxy") || (!hasPages && !params.site)) continue;
    const run = task.run({ state: path.join(dir, name, ".sluice") });
    for await (const record of run.records())
      for (const [column, value] of Object.entries(record)) if (value !== null) facts.push([name, `fills ${column}`]);
    const { status, records } = await run.done;
    facts.push([name, `ends as ${status}, with ${records.new} new records`]);
  }
  return facts;
}
