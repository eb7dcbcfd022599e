import type { FilterPlan, Plan, Reference } from "../../rdf/plan.ts";
import { addressOf } from "../records/block-match.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { digestOf, digestOfText } from "../values.ts";

/**
 * Covers what a run's jobs and records depend on, and where the records go. Timeouts, headers, secrets, the code of
 * plug-ins and the text of `<sql>` may change under a run, so that a failure can be cured and retried.
 */
export function planDigestOf(plan: Plan): string {
  return digestWithSecrets(withPlaceholders(plan));
}

/** A run of 0.1.0 has a digest that covers the secrets in its addresses too, and lacks the keys that came later. */
export function isDigestOf(plan: Plan, digest: string | undefined): boolean {
  return digest === planDigestOf(plan) || digest === digestWithSecrets(withoutLaterKeys(plan));
}

/** The class `events` had no key `status` in 0.1.0. */
function withoutLaterKeys(plan: Plan): Plan {
  const gained = plan.filters.filter(
    (filter) => filter.class?.name === "events" && !filter.keys.some(({ id }) => id === "status"),
  );
  const wasThere = (reference: Reference): boolean =>
    reference.kind !== "key" || reference.key !== "status" || !gained.some(({ id }) => id === reference.filter);
  return {
    ...plan,
    filters: plan.filters.map((filter) =>
      gained.includes(filter) ? { ...filter, columns: filter.columns.filter(({ id }) => id !== "status") } : filter,
    ),
    blocks: plan.blocks.map((block) => ({
      ...block,
      hashcode: block.hashcode.filter(wasThere),
      uses: block.uses.filter(wasThere),
    })),
  };
}

function digestWithSecrets(plan: Plan): string {
  const blocks = plan.blocks.map((block) => ({
    ...block,
    connection: addressOf(block),
    sqls: [],
    class: block.class?.name,
    timeoutMs: undefined,
    isNamed: undefined,
    missing: undefined,
    alerts: undefined,
  }));
  // A replay and a run on the web never take up each other's work.
  const replay = plan.replayAt === undefined ? [] : [plan.replayAt];
  return digestOf([plan.timezone, plan.filters.map(definitionOf), blocks, ...replay]);
}

/** Changes when the same pages might give other records, or give them to another block. */
export function definitionOfLists(plan: Plan): string {
  const filters = withPlaceholders(plan).filters.map((filter) => ({
    ...definitionOf(filter),
    revisitMs: 0,
    page: filter.page && { ...filter.page, count: undefined },
  }));
  return digestOf([plan.timezone, filters, plan.blocks.map((block) => [block.id, block.for, block.uses]).sort()]);
}

function withPlaceholders(plan: Plan): Plan {
  return { ...plan, filters: secretsOf(plan).maskRule(plan.filters) };
}

function definitionOf(filter: FilterPlan): FilterPlan {
  return {
    ...filter,
    timeoutMs: 0,
    keys: filter.keys.map((key) => ({ ...key, decimal: key.decimal ?? "." })),
    class: filter.class && { ...filter.class, version: "" },
    request: { ...filter.request, headers: [], expect: "" },
  };
}

/**
 * Covers the whole rule, with its parameters and its plug-ins' code. It leaves out what rightly differs between
 * machines: where the rule file lies, the proxy, and how the databases are logged in to.
 */
export function versionOf(plan: Plan): string {
  const http = { ...plan.http, proxies: undefined };
  const blocks = plan.blocks.map((block) => ({ ...block, connection: undefined }));
  const text = JSON.stringify([planDigestOf(plan), { ...plan, http, blocks, files: undefined, secrets: undefined }]);
  return digestOfText(text.replaceAll(JSON.stringify(plan.directory).slice(0, -1), '"'));
}
