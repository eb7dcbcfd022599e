// Writes a rule for a list page, and checks it on the pages that it has read.
import type { Page } from "../../engine/contracts/fetcher.ts";
import { codeOf, messageOf, PageError, SluiceError, UsageError } from "../../engine/errors.ts";
import type { Values } from "../../engine/values.ts";
import { isWebAddress, withRouteOnly } from "../../engine/web/address.ts";
import { selectCss } from "../../filters/html/css.ts";
import { textOfNode } from "../../filters/html/text.ts";
import { OpenPage } from "../../filters/page/open-page.ts";
import { type DataSource, findDataSource, readSurvey } from "./data-source.ts";
import { DETAIL, ruleText } from "./draft-text.ts";
import type { KeyDraft, LoginDraft, RequestDraft, RuleDraft, Want } from "./draft.ts";
import { DOUBTFUL_WORTH, findList, needsBrowser } from "./find-list.ts";
import { chooseHashcode } from "./hashcode.ts";
import type { FoundList } from "./html-list.ts";
import { listKeys } from "./keys.ts";
import { guessPagers } from "./pagers.ts";
import { guessScriptPagers } from "./script-pagers.ts";
import { Study, type StudyHost } from "./study.ts";
import { present } from "./values.ts";
import { mentions, wantedKey } from "./wants.ts";

export interface RuleOrder {
  /** The task's id. */
  id: string;
  /** The list as the rule is to name it: an address, or a path from the rule's folder. */
  start: string;
  /** The list's page, which the caller has fetched. With `render` it is a browser's survey. */
  page: Page;
  wants: Want[];
  render: boolean;
  /** What the host's fetcher has logged in with. */
  login?: LoginDraft;
}

/** How the list is read, where that is not as the order has it. */
interface Approach extends RuleOrder {
  /** The page turned out to need a browser, which the user did not ask for. */
  isRenderedByNeed?: boolean;
  /** The list is the JSON that a page loads. */
  data?: Omit<DataSource, "request"> & { request: RequestDraft };
}

export interface WrittenRule {
  id: string;
  /** The text of the rule file. */
  rule: string;
  /** How many rows the rule gave on the pages of the list that were read. */
  rowCount: number;
  hasPager: boolean;
  /** Where the list is read: in the page's source, in the JSON that the page loads, or in a browser. */
  source: "page" | "data" | "browser";
  /** What became of the rows' links. */
  detail: "article" | "content" | "keys" | "none";
  /** A few records, as the rule gave them. */
  records: Values[];
  /** What the user should know or check. */
  notes: string[];
}

const SHOWN_RECORDS = 3;
/** A list in the page's source is read without a browser, unless the browser shows one that is worth this much more. */
const SOURCE_ADVANTAGE = 1.5;

function notThere({ id, text }: Want, page: OpenPage, detailCount: number): UsageError {
  const { source, anchor } = page.piece;
  const searched =
    detailCount > 0
      ? `the list or on the ${detailCount} detail page${detailCount === 1 ? "" : "s"} that it read`
      : "the page";
  const reason = mentions(textOfNode(anchor.node), text)
    ? "is on the page, but in none of the list's rows; take the examples from one record"
    : mentions(source, text)
      ? "is only in the page's scripts or markup, where no key can be derived; if a browser shows it, add --render"
      : `is not on ${searched}; copy it as the page shows it, or add --render if a script writes it`;
  return new UsageError("want-not-found", `--want ${id}: the text ${JSON.stringify(text)} ${reason}`);
}

/** The links of a saved page lead nowhere unless they are absolute. They are then kept as they are written. */
function keepRelativeLinks(keys: KeyDraft[], page: OpenPage): void {
  for (const key of keys)
    if (
      key.field.kind !== "text" &&
      !key.settings.regex &&
      present(key.field.values).some((link) => !page.resolve(link))
    )
      key.settings.type = "text";
}

function startDraft(
  { id, start, wants, render, isRenderedByNeed, data }: Approach,
  page: OpenPage,
  list: FoundList,
): RuleDraft {
  const wanted = wants.flatMap((want) => wantedKey(want, [...list.fields, ...(list.showing?.(want.text) ?? [])]) ?? []);
  const keys = listKeys(list.fields, wanted);
  if (data?.link)
    keys.push({
      id: "url",
      field: { kind: "link", values: [], hints: [], prominence: 0, read: () => undefined },
      comment: "The link that the page makes for the row.",
      settings: { json: data.link.json, type: "url" },
      replace: [{ regex: "^(.+)$", with: data.link.address }],
    });
  if (!isWebAddress(page.url)) keepRelativeLinks(keys, page);
  const { root, isXml } = page.piece.anchor.tree;
  const [title] = selectCss("title", root, isXml, 1);
  return {
    id,
    start,
    render,
    rendersDetail: render && !isRenderedByNeed,
    request: data?.request,
    title: title && textOfNode(title).slice(0, 80),
    list: { rows: list.rows, keys },
    hashcode: [],
  };
}

async function sampleRecords(study: Study): Promise<Values[]> {
  const { detail, list } = study.draft;
  const pageOf = ({ url }: Values): Page | undefined => study.details.get(withRouteOnly(String(url)));
  const records: Values[] = [];
  for (const row of study.rows.filter((each) => !detail || pageOf(each)).slice(0, SHOWN_RECORDS)) {
    const page = detail && pageOf(row);
    const more = Object.entries((page && (await study.run(DETAIL, page)).rows[0]?.values) ?? {});
    records.push(
      Object.fromEntries([
        ...list.keys.map(({ id }) => [id, row[id] ?? null] as const),
        ...more.filter(([id]) => !id.startsWith("_")),
      ]),
    );
  }
  return records;
}

/** Reads the page in a browser if its list turns out to come from a script. */
export async function writeRule(order: RuleOrder, host: StudyHost): Promise<WrittenRule> {
  const source = new OpenPage(order.page);
  if (order.render || !isWebAddress(source.url) || !needsBrowser(source)) return draftRule(order, host);
  const examples = order.wants.map(({ text }) => text);
  const listOn = (page: Page): FoundList | undefined => {
    try {
      return findList(new OpenPage(page), examples, true, () => undefined);
    } catch (error) {
      if (error instanceof SluiceError) return undefined;
      throw error;
    }
  };
  const own = listOn(order.page);
  // The data from which the scripts build the list may be in the source.
  if (own?.rows.json && own.worth >= DOUBTFUL_WORTH) return draftRule(order, host);
  const url = source.url + new URL(order.start).hash;
  const rendered = await host
    .fetch({ method: "GET", url, headers: {}, render: { surveys: true } })
    .catch((error: unknown) => {
      if (error instanceof SluiceError) return error;
      throw error;
    });
  const isBetter = (page: Page): boolean =>
    (listOn(readSurvey(page).page)?.worth ?? 0) > (own?.worth ?? 0) * SOURCE_ADVANTAGE;
  if (!(rendered instanceof Error) && isBetter(rendered))
    return draftRule({ ...order, page: rendered, render: true, isRenderedByNeed: true }, host);
  return draftRule(order, host).catch((error: unknown) => {
    if (codeOf(error) !== "needs-render") throw error;
    const reason =
      rendered instanceof Error ? `a browser could not read it: ${rendered.message}` : "a browser shows no list either";
    throw new SluiceError(
      "needs-render",
      `${messageOf(error)}, but ${reason}; give the address of the JSON that it loads`,
    );
  });
}

/** The rule that asks for the JSON itself, if a run that has not opened the page gets as much of the list from it. */
async function draftFromData(
  order: Approach,
  source: DataSource,
  shown: Study,
  host: StudyHost,
): Promise<WrittenRule | undefined> {
  const { method, url, body, contentType } = source.request;
  const typed: Record<string, string> = body && contentType ? { "content-type": contentType } : {};
  const asThePage = {
    referer: new URL(order.page.url).origin + new URL(order.page.url).pathname,
    "x-requested-with": "XMLHttpRequest",
  };
  for (const headers of [typed, { ...typed, ...asThePage }]) {
    const request = { method, body, headers };
    try {
      const page = await host.fetchAfresh({ ...request, url });
      const login = order.login && { ...order.login, url: order.start };
      const written = await draftRule(
        { ...order, start: url, page, login, render: false, data: { ...source, request } },
        host,
      );
      if (!written.hasPager && written.rowCount < shown.rows.length) continue;
      return written;
    } catch (error) {
      if (!(error instanceof PageError) && !/^(no-list|needs-\w+|want-not-found)$/.test(codeOf(error))) throw error;
    }
  }
  return undefined;
}

async function draftRule(order: Approach, host: StudyHost): Promise<WrittenRule> {
  const notes: string[] = [];
  const note = (text: string): void => void notes.push(text);
  const survey = order.render ? readSurvey(order.page) : { page: order.page, loaded: [] };
  const page = new OpenPage(survey.page);
  const list = findList(
    page,
    order.wants.map(({ text }) => text),
    order.render,
    note,
  );
  const draft = startDraft(order, page, list);
  const study = new Study(draft, survey.page, host, note);
  if (draft.list.keys.length > 0) await study.readList();
  draft.list.keys = draft.list.keys.filter(({ id }) => study.rows.some((row) => (row[id] ?? null) !== null));
  if (draft.list.keys.length === 0)
    throw new SluiceError(
      "no-list",
      `the page's list has nothing that a key could read; point at a record with --want title="its text"`,
    );

  const isMet = ({ id }: Want): boolean =>
    [...draft.list.keys, ...(draft.detail?.keys ?? [])].some((key) => key.isWanted && key.id === id);
  if (isWebAddress(page.url)) {
    const firstRows = [...study.rows];
    await study.tryPagers([
      ...(order.data?.pagers ?? []),
      ...guessPagers(page, list.elements ?? [], study.rows.length),
    ]);
    if (!draft.pager && list.elements) await study.tryPagers(guessScriptPagers(page, list.elements, order.render));
    const source = order.isRenderedByNeed && findDataSource(survey, study.further, firstRows);
    const fromData = source && (await draftFromData(order, source, study, host));
    if (fromData) return fromData;
    study.noteMissingPager();
    // The examples are likely to be of one record.
    const likely = study.rows.findIndex((row) =>
      order.wants.some(({ id, text }) => mentions(String(row[id] ?? ""), text)),
    );
    await study.studyDetails(
      order.wants.filter((want) => !isMet(want)),
      likely,
    );
  } else if (draft.list.keys.some(({ id }) => id === "url"))
    note(
      "The links of a local file are not followed. Give the page's address to get the pager and the detail pages too.",
    );
  for (const want of order.wants.filter((each) => !isMet(each))) {
    const key = wantedKey(want, list.above?.(want.text) ?? []);
    if (!key) throw notThere(want, page, study.details.size);
    draft.list.keys = [...draft.list.keys.filter(({ id }) => id !== key.id), key];
  }

  await study.readList();
  draft.hashcode = chooseHashcode(draft.list.keys, study.rows);
  const records = await sampleRecords(study);
  // Without the login, so that what came from the page is never compiled with the password at hand.
  await host.compile(ruleText(draft));
  const rule = ruleText({ ...draft, login: order.login });
  const detail = draft.detail ? (draft.detail.reader ?? "keys") : "none";
  return {
    id: order.id,
    rule,
    rowCount: study.rows.length,
    hasPager: draft.pager !== undefined,
    source: order.data ? "data" : draft.render ? "browser" : "page",
    detail,
    records,
    notes,
  };
}
