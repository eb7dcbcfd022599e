// One study of a site: the draft, the pages fetched for it, and the steps that complete it.
import type { Page, PageRequest } from "../../../engine/contracts/fetcher.ts";
import { PageError } from "../../../engine/errors.ts";
import type { Values } from "../../../engine/values.ts";
import { fillForm, hostOf, withoutFragment } from "../../../engine/web/address.ts";
import type { FilterResult } from "../../../engine/workers/protocol.ts";
import Article from "../../../filters/article/article.ts";
import { OpenPage } from "../../../filters/page/open-page.ts";
import type { Plan } from "../../../rdf/plan.ts";
import { shareOf, spread } from "../samples.ts";
import { runFilter } from "./check.ts";
import { type DetailPage, studyDetails, wantedOnPages } from "./details.ts";
import type { PagerDraft, RuleDraft, Want } from "./draft.ts";
import { DETAIL, LIST, ruleText } from "./draft-text.ts";
import { camelCase } from "./vocabulary.ts";
import { fold } from "./wants.ts";

/** What a study needs from outside. */
export interface StudyHost {
  compile(rule: string): Promise<Plan>;
  /** Throws a PageError for a page that is not to be had. */
  fetch(request: PageRequest): Promise<Page>;
}

const MAX_PAGER_TRIES = 4;
const DETAIL_PAGES = 3;
/** How many detail pages are searched for a wanted text. */
const MAX_DETAIL_PAGES = 30;
const NOT_A_PAGE = /\.(?:pdf|docx?|xlsx?|pptx?|zip|rar|gz|jpe?g|png|gif|mp[34]|ics|exe)(?:\?|$)/i;

/** `www.example.org` and `news.example.org` are one site. */
function isSameSite(a: string, b: string): boolean {
  const siteOf = (url: string): string =>
    /[^.]+\.(?:(?:com?|org|net|gov|edu|ac)\.[a-z]{2}|[a-z]+)$/.exec(hostOf(url))?.[0] ?? hostOf(url);
  return siteOf(a) === siteOf(b);
}

export class Study {
  /** The rows of the list's pages that were read. */
  rows: Values[] = [];
  readonly details = new Map<string, Page>();
  readonly #later: Page[] = [];

  constructor(
    readonly draft: RuleDraft,
    private readonly first: Page,
    private readonly host: StudyHost,
    private readonly note: (text: string) => void,
  ) {}

  async run(filter: string, page: Page, changes: Partial<RuleDraft> = {}): Promise<FilterResult> {
    return runFilter(await this.host.compile(ruleText({ ...this.draft, ...changes })), filter, page);
  }

  /** Runs the draft, as it now stands, on the pages of the list that have been fetched. */
  async readList(): Promise<void> {
    const results = await Promise.all([this.first, ...this.#later].map((page) => this.run(LIST, page)));
    this.rows = results.flatMap(({ rows }) => rows.map(({ values }) => values));
  }

  /** Keeps the first pager that leads to a page with other rows. */
  async tryPagers(guesses: Iterable<PagerDraft>): Promise<void> {
    const known = new Set(this.rows.map((row) => JSON.stringify({ ...row, _url: null })));
    const tried = new Set<string>();
    let failure: string | undefined;
    for (const pager of guesses) {
      // Text from the page must not become a reference in the rule.
      if (JSON.stringify(pager).replace("${page}", "").includes("${")) continue;
      const request = await this.#secondPage(pager);
      if (!request || tried.has(JSON.stringify(request))) continue;
      if (tried.add(JSON.stringify(request)).size > MAX_PAGER_TRIES) break;
      const page = await this.#fetch(request);
      const rows = page instanceof PageError ? [] : (await this.run(LIST, page)).rows.map(({ values }) => values);
      const fresh = rows.filter((row) => !known.has(JSON.stringify({ ...row, _url: null })));
      if (fresh.length > 0 && !(page instanceof PageError)) {
        this.draft.pager = pager;
        this.#later.push(page);
        this.rows.push(...fresh);
        return;
      }
      failure ??= `${request.url} ${page instanceof PageError ? `could not be read (${page.message})` : "has no further rows"}`;
    }
    if (failure) this.note(`The rule reads one page only: ${failure}.`);
  }

  /** Reads a few detail pages, and more while a wanted text is on none of them. The row at `likely` is read first. */
  async studyDetails(wants: Want[], likely: number): Promise<void> {
    const links = new Map(
      this.rows.flatMap((row) => (typeof row.url === "string" ? [[withoutFragment(row.url), row] as const] : [])),
    );
    const own = [...links.keys()].filter(
      (url) => url !== this.first.url && isSameSite(url, this.first.url) && !NOT_A_PAGE.test(url),
    );
    const areSections =
      links.size * 2 < this.rows.length && shareOf(this.rows, ({ url }) => String(url).includes("#")) > 0.5;
    if (own.length * 2 < links.size || own.length === 0 || areSections) {
      if (links.size > 1)
        this.note("The rows link to other sites, to files or to parts of pages, so the rule does not follow them.");
      return;
    }
    const hinted = own.filter((url) => url === this.rows[likely]?.url);
    const pages: DetailPage[] = [];
    let [missing, failures, failure] = [wants, 0, ""];
    for (const url of [...new Set([...hinted, ...spread(own, DETAIL_PAGES), ...own])].slice(0, MAX_DETAIL_PAGES)) {
      if ((pages.length >= DETAIL_PAGES && missing.length === 0) || failures >= DETAIL_PAGES + pages.length) break;
      const page = await this.#fetch({ method: "GET", url, headers: {} });
      if (page instanceof PageError || !/html|json|xml|^$/.test(page.contentType)) {
        [failures, failure] = [
          failures + 1,
          `${url}: ${page instanceof PageError ? page.message : "it is a file, not a page"}`,
        ];
        continue;
      }
      this.details.set(url, page);
      const opened = new OpenPage(page);
      const stillMissing = missing.filter((want) => !wantedOnPages(want, [opened]));
      if (pages.length < DETAIL_PAGES || stillMissing.length < missing.length) {
        const at = this.rows.indexOf(links.get(url) ?? {});
        const known = [
          ...Object.values(links.get(url) ?? {}),
          ...this.draft.list.keys.map(({ field }) => field.values[at]),
        ].map((value) => fold(String(value)));
        const article = (await this.run(DETAIL, page, { detail: { isArticle: true, keys: [] } })).rows[0]?.values;
        pages.push({ page: opened, known, article });
      }
      missing = stillMissing;
    }
    if (pages.length === 0)
      return this.note(`The rule does not follow the rows' links, which could not be read (${failure}).`);
    const listKeys = this.draft.list.keys.filter(
      ({ id }) => id === "url" || !wants.some((want) => want.id === id && !missing.includes(want)),
    );
    this.draft.list.keys = listKeys;
    this.draft.detail = studyDetails(pages, wants, listKeys);
    if (this.draft.detail?.isArticle) this.#makeWayForArticle();
  }

  /** Two keys with one id would be the columns `list.title` and `detail.title`. */
  #makeWayForArticle(): void {
    for (const key of this.draft.list.keys.filter(({ id }) => Article.keys.includes(id)))
      key.id = camelCase([LIST, key.id]) ?? key.id;
  }

  async #secondPage(pager: PagerDraft): Promise<PageRequest | undefined> {
    const get = (url: string | undefined): PageRequest | undefined =>
      url ? { method: "GET", url, headers: {} } : undefined;
    const { address, settings, fields } = pager;
    if (address && settings.start)
      return get(
        address.replace("{page}", String(Number(settings.start) + (settings.first ? 0 : Number(settings.step ?? 1)))),
      );
    const { next = [], form } = await this.run(LIST, this.first, { pager });
    if (form)
      return {
        ...fillForm(
          form,
          (fields ?? []).map(([name, value]) => [name, value.replace("{page}", "2")]),
        ),
        headers: {},
      };
    const onward = next.filter((url) => url !== this.first.url);
    // A whole pager may start with another address of the first page.
    return get(
      address && next[0]
        ? address.replace("{page}", encodeURIComponent(next[0]))
        : onward[Math.min(1, onward.length - 1)],
    );
  }

  async #fetch(request: PageRequest): Promise<Page | PageError> {
    try {
      return await this.host.fetch(request);
    } catch (error) {
      if (error instanceof PageError) return error;
      throw error;
    }
  }
}
