import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { loadTask } from "../../app/index.ts";
import { serveFolder } from "../../examples/serve.mjs";
import { ROOT, workspace } from "../support/workspace.ts";

export function freezeExamples(release) {
  const isKept = (file) => !/(\.md|\.mjs|\.db(-\w+)?|\.sluice)$/.test(file);
  cpSync(path.join(ROOT, "examples"), path.join(release, "examples"), { recursive: true, filter: isKept });
}

/** Loads each of a release's examples, and runs those whose pages come with them. */
export async function exampleFacts(release) {
  const { dir } = workspace();
  cpSync(path.join(release, "examples"), dir, { recursive: true });
  const facts = [];
  for (const name of readdirSync(dir)) {
    const file = path.join(dir, name, "RDF.xml");
    const hasPages = existsSync(path.join(dir, name, "site"));
    const params = {};
    if (readFileSync(file, "utf8").includes('<param id="site"')) {
      const site = await serveFolder(path.join(dir, hasPages ? name : "quick-start", "site"));
      onTestFinished(site.close);
      params.site = site.url;
    }
    const task = await loadTask(file, { params });
    facts.push([name, `is the task ${task.id}`]);
    if (!hasPages && !params.site) continue;
    const run = task.run({ state: path.join(dir, name, ".sluice") });
    for await (const record of run.records())
      for (const [column, value] of Object.entries(record)) if (value !== null) facts.push([name, `fills ${column}`]);
    const { status, records } = await run.done;
    facts.push([name, `ends as ${status}, with ${records.new} new records`]);
  }
  return facts;
}
