// Fetches the links that remain in a record, and makes records of their pages with the task's own filters.
import { promisify } from "node:util";
import zlib from "node:zlib";
import type { Page } from "../../engine/contracts/fetcher.ts";
import { renderingFor, scopeOf } from "../../engine/schedule/requests.ts";
import { PageError, UsageError } from "../../engine/errors.ts";
import { layoutOf, type RecordPayload, RecordView } from "../../engine/records/record-view.ts";
import type { Lineage, PlacedRow } from "../../engine/records/rows.ts";
import { secretsOf } from "../../engine/secrets/secrets.ts";
import { asList, type Json } from "../../engine/values.ts";
import { withoutFragment } from "../../engine/web/address.ts";
import type { ExtractedRow } from "../../engine/workers/protocol.ts";
import { type BlockPlan, filterOf, type FilterPlan, type Plan } from "../../rdf/plan.ts";
import { log, transact } from "./changes.ts";
import { type Draft, formOf, homeRowOf, isTitle, loadDraft, viewOf } from "./draft.ts";
import type { TaskResources } from "./task-resources.ts";
import { placeRows } from "./follow-edits.ts";
import { admit, type Newcomer } from "./intake.ts";
import { findTwins, sketchRecord } from "./near-duplicates.ts";
import { type Outlink, outlinksOf } from "./outlinks.ts";
import { resolveRef, withoutDetails } from "./relatives.ts";
import { type Review, table } from "./tables.ts";
import type { Relative, Subpage } from "./types.ts";

const deflate = promisify(zlib.deflateRaw);
const MAX_SUBPAGES = 50;
/** For an article that goes on over several pages. */
const MAX_FURTHER_PAGES = 100;

/** Without `urls`, all of the record's links. Each page's record joins the queue, unless review knows it already. */
export async function fetchSubpages(
  review: Review,
  resources: TaskResources,
  { id, urls, by }: { id: number; urls?: string[]; by: string },
): Promise<Subpage[]> {
  const draft = await loadDraft(review.db, id);
  const block = resources.plan.blocks.find((each) => each.id === draft.item.block && each.for === draft.form.block.for);
  if (!block) throw new UsageError("rule-changed", `the rule no longer has the database "${draft.item.block}"`);
  const links = choose(outlinksOf(viewOf(draft)), urls, id);
  const subpages = await Promise.all(
    links.map(async ({ url, text }): Promise<Subpage> => {
      try {
        const newcomer = await read(resources, block, draft, { url, text });
        return { url, record: await offer(review, resources.plan, block, draft, newcomer), problem: null };
      } catch (error) {
        if (!(error instanceof PageError)) throw error;
        return { url, record: null, problem: secretsOf(resources.plan).redact(error.message) };
      }
    }),
  );
  const detail = `${subpages.filter(({ record }) => record).length} of ${links.length} links gave a record`;
  await log(review, id, { by, action: "fetch", detail });
  return subpages;
}

function choose(links: Outlink[], urls: string[] | undefined, id: number): Outlink[] {
  const wanted = urls?.map(withoutFragment);
  const stranger = wanted?.find((url) => !links.some((link) => link.url === url));
  if (stranger !== undefined) throw new UsageError("unknown-link", `record ${id} has no link to ${stranger}`);
  const chosen = links.filter(({ url }) => wanted?.includes(url) ?? true);
  if (chosen.length <= MAX_SUBPAGES) return chosen;
  throw new UsageError("too-many-links", `that is ${chosen.length} links; name at most ${MAX_SUBPAGES} at a time`);
}

/** The filter that read the record's own page. */
function pageFilterOf(plan: Plan, lineage: Lineage): FilterPlan {
  const isFetched = ({ filter, values }: PlacedRow, depth: number): boolean =>
    filterOf(plan, filter).inputs.some((input) => input.kind !== "key" || input.use === "fetch") ||
    values._url !== lineage[depth - 1]?.values._url;
  return filterOf(plan, lineage.findLast(isFetched)?.filter ?? "");
}

/** The rows above the page are those of a list that has just this link, with its text as the title. */
function standInsFor(plan: Plan, filter: FilterPlan, lineage: Lineage, link: Outlink): Lineage {
  const above = lineage.slice(0, filter.path.length - 1);
  const parent = above.pop();
  if (!parent) return [];
  const isInput = (key: string): boolean =>
    filter.inputs.some((input) => input.kind === "key" && input.filter === parent.filter && input.key === key);
  const values = filterOf(plan, parent.filter).columns.map(({ id }): [string, string | null] => {
    return [id, isInput(id) ? link.url : isTitle(id) ? link.text || null : null];
  });
  const _url = lineage.at(-1)?.values._url ?? null;
  return [...above, { id: parent.id, filter: parent.filter, values: { ...Object.fromEntries(values), _url }, at: 0 }];
}

const noRow = (filter: string): PageError => new PageError("no-match", `filter "${filter}" finds no row on the page`);

async function read(resources: TaskResources, block: BlockPlan, { source }: Draft, link: Outlink): Promise<Newcomer> {
  const { plan } = resources;
  const home = homeRowOf(source);
  const isBelow = !source.lineage.includes(home);
  const line = isBelow ? [...source.lineage, home] : source.lineage;
  const filter = pageFilterOf(plan, line);
  const [lineage, now] = [standInsFor(plan, filter, line, link), Date.now()];
  const { rows, page } = await extract(resources, filter, lineage, link.url, now);
  const payload: RecordPayload = { now, lineage, branches: Object.fromEntries(block.needs.map((n) => [n.filter, []])) };
  let found: ExtractedRow | undefined = rows[0];
  if (isBelow) {
    if (!found) throw noRow(filter.id);
    placeRows(payload, lineage.at(-1) as PlacedRow, filter.id, [found]);
    for (const row of payload.branches[filter.id] ?? []) row.page = link.url;
  }
  for (const id of filterOf(plan, block.for).path.slice(lineage.length)) {
    if (!found) throw noRow(id);
    const { values, documents, children = [] }: ExtractedRow = found;
    const row: PlacedRow = { id: `${lineage.at(-1)?.id ?? ""}~/`, filter: id, values, documents, at: now };
    lineage.push(row);
    const next = filterOf(plan, block.for).path[lineage.length];
    for (const child of children) if (child.filter !== next) placeRows(payload, row, child.filter, child.rows);
    found = children.find((child) => child.filter === next)?.rows[0];
  }
  const record = new RecordView(layoutOf(plan), block, payload);
  if (record.identity.every((value) => asList(value).length === 0))
    throw new PageError("null-hashcode", "the page gives its record no hashcode");
  return { record, sketch: sketchRecord(record), page };
}

async function extract(
  resources: TaskResources,
  filter: FilterPlan,
  above: Lineage,
  url: string,
  now: number,
): Promise<{ rows: ExtractedRow[]; page: Page | undefined }> {
  const { id } = filter;
  const { charset } = filter.request;
  const render = renderingFor({ via: "input" }, filter, scopeOf({ now, timezone: resources.plan.timezone }, above));
  const fetcher = await resources.fetcher();
  let first: Page | undefined;
  let next: { url: string; data?: Json } | undefined = { url };
  for (let pages = 0; next && pages < MAX_FURTHER_PAGES; pages++) {
    const answer = await fetcher.fetch({ method: "GET", url: next.url, headers: {}, responseCharset: charset, render });
    if (answer.kind !== "page") throw new PageError(answer.kind, "reason" in answer ? answer.reason : "no page");
    first ??= { ...answer.page, bytes: await deflate(answer.page.bytes) };
    const { results } = await resources.extract(
      id,
      { kind: "page", status: 200, ...answer.page },
      above,
      now,
      next.data,
    );
    if (results[0]?.rows.length) return { rows: results[0].rows, page: first };
    next = results[0]?.requests?.find(({ data }) => data !== undefined);
  }
  return { rows: [], page: first };
}

async function offer(review: Review, plan: Plan, block: BlockPlan, parent: Draft, found: Newcomer): Promise<Relative> {
  const { hashcode } = found.record;
  if (hashcode === parent.item.origin) throw new PageError("same-record", "the page gives the record's own hashcode");
  const isPublished = (await review.store.publishedRecord(hashcode)) !== undefined;
  const id = await transact(review, async (tx) => {
    // Two fetches for one record take turns.
    await table(tx.db, "items").where({ id: parent.item.id }).forUpdate();
    let subpage = (await table(tx.db, "items").where({ origin: hashcode }).first())?.id;
    if (subpage === undefined && isPublished) return undefined;
    if (subpage === undefined) {
      const batch = { form: formOf(plan, block), run: parent.item.run, reason: "subpage" as const };
      [subpage = 0] = await admit(tx, batch, [found]);
      await findTwins(tx.db, [{ id: subpage, sketch: found.sketch }]);
    }
    await table(tx.db, "subpages").insert({ item: parent.item.id, subpage }).onConflict(["item", "subpage"]).ignore();
    return subpage;
  });
  return withoutDetails(await resolveRef(review, String(id ?? hashcode)));
}
