import type { Plan } from "../../rdf/plan.ts";
import { digestOf, digestOfText } from "../values.ts";

/**
 * Covers what a run's jobs and records depend on, and where the records go. Timeouts, headers, passwords, the code of
 * plug-ins and the text of `<sql>` may change under a run, so that a failure can be cured and retried.
 */
export function planDigestOf(plan: Plan): string {
  const filters = plan.filters.map((filter) => ({
    ...filter,
    timeoutMs: 0,
    class: filter.class && { ...filter.class, version: "" },
    request: { ...filter.request, headers: [], expect: "" },
  }));
  const blocks = plan.blocks.map((block) => ({
    ...block,
    connection: block.connection?.location?.replace(/\/\/.*@/, "//").replace(/\?.*/, ""),
    sqls: [],
    class: block.class?.name,
  }));
  return digestOf([plan.timezone, filters, blocks]);
}

/**
 * Covers the whole rule, with its parameters and its plug-ins' code. It leaves out what rightly differs between
 * machines: where the rule file lies, the proxy, and how the databases are logged in to.
 */
export function versionOf(plan: Plan): string {
  const http = { ...plan.http, proxy: undefined };
  const blocks = plan.blocks.map((block) => ({ ...block, connection: undefined }));
  const text = JSON.stringify([planDigestOf(plan), { ...plan, http, blocks, files: undefined, secrets: undefined }]);
  return digestOfText(text.replaceAll(JSON.stringify(plan.directory).slice(0, -1), '"'));
}
