// One study of a site: the draft, the pages fetched for it, and the steps that complete it.
import type { Page, PageRequest, Rendering } from "../../engine/contracts/fetcher.ts";
import { codeOf, messageOf, PageError } from "../../engine/errors.ts";
import type { Values } from "../../engine/values.ts";
import { fillForm, hostOf, withRouteOnly } from "../../engine/web/address.ts";
import type { FilterResult } from "../../engine/workers/protocol.ts";
import { OpenPage } from "../../filters/page/open-page.ts";
import type { Plan } from "../../rdf/plan.ts";
import { shareOf, spread } from "../samples.ts";
import { runFilter } from "./check.ts";
import { readSurvey, type Survey } from "./data-source.ts";
import { type DetailPage, studyDetails, wantedOnPages } from "./details.ts";
import { DETAIL, LIST, ruleText } from "./draft-text.ts";
import { type PagerDraft, READERS, type RuleDraft, type Want } from "./draft.ts";
import { needsBrowser } from "./find-list.ts";
import { camelCase } from "./vocabulary.ts";
import { fold } from "./wants.ts";

/** What a study needs from outside. */
export interface StudyHost {
  compile(rule: string): Promise<Plan>;
  /** Throws a PageError for a page that is not to be had. */
  fetch(request: PageRequest): Promise<Page>;
  /** The same without the cookies that earlier pages have set, as a run would begin. */
  fetchAfresh(request: PageRequest): Promise<Page>;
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
  /** The list after a browser got more of it. */
  further: Survey | undefined;
  readonly #later: Page[] = [];
  /** Why the likeliest pager led nowhere. */
  #failure: string | undefined;

  constructor(
    readonly draft: RuleDraft,
    private first: Page,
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
    for (const pager of guesses) {
      // Text from the page must not become a reference in the rule.
      if (JSON.stringify(pager).replace("${page}", "").includes("${")) continue;
      const request = await this.#secondPage(pager);
      if (!request || tried.has(JSON.stringify(request))) continue;
      if (tried.add(JSON.stringify(request)).size > MAX_PAGER_TRIES) break;
      const answer = await this.#fetch(request);
      const survey = answer instanceof PageError || !request.render?.surveys ? undefined : readSurvey(answer);
      const page = survey?.page ?? answer;
      const rows = page instanceof PageError ? [] : (await this.run(LIST, page)).rows.map(({ values }) => values);
      const fresh = rows.filter((row) => !known.has(JSON.stringify({ ...row, _url: null })));
      if (fresh.length > 0 && !(page instanceof PageError)) {
        this.draft.pager = pager;
        this.draft.render ||= survey !== undefined;
        this.further = survey;
        // A list that has grown still has its first rows.
        if (pager.step) this.first = page;
        else this.#later.push(page);
        this.rows.push(...fresh);
        return;
      }
      const action =
        pager.step?.name === "scroll" ? "scrolling" : `a click on ${pager.step?.css ?? pager.settings.click}`;
      const subject = request.render?.surveys ? `the list after ${action}` : request.url;
      if (page instanceof PageError) this.#failure ??= `${subject} could not be read (${page.message})`;
      else if (pager.step?.name !== "scroll") this.#failure ??= `${subject} has no further rows`;
    }
  }

  /** Says so if the list seemed to go on, and no way there was found. */
  noteMissingPager(): void {
    if (!this.draft.pager && this.#failure) this.note(`The rule reads one page only: ${this.#failure}.`);
  }

  /** Reads a few detail pages, and more while a wanted text is on none of them. The row at `likely` is read first. */
  async studyDetails(wants: Want[], likely: number): Promise<void> {
    const links = new Map(
      this.rows.flatMap((row) => (typeof row.url === "string" ? [[withRouteOnly(row.url), row] as const] : [])),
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
      const page = await this.#fetchDetail(url);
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
        const content = (await this.run(DETAIL, page, { detail: { reader: "content", keys: [] } })).rows[0]?.values;
        const article = (await this.run(DETAIL, page, { detail: { reader: "article", keys: [] } })).rows[0]?.values;
        pages.push({ page: opened, known, article, content });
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
    if (this.draft.detail?.reader) this.#makeWayFor(READERS[this.draft.detail.reader].keys);
  }

  /** Two keys with one id would be the columns `list.title` and `detail.title`. */
  #makeWayFor(classKeys: string[]): void {
    for (const key of this.draft.list.keys.filter(({ id }) => classKeys.includes(id)))
      key.id = camelCase([LIST, key.id]) ?? key.id;
  }

  /** Where scripts build a list, they may build its details too. */
  async #fetchDetail(url: string): Promise<Page | PageError> {
    const { draft } = this;
    const page = await this.#fetch({ method: "GET", url, headers: {}, render: draft.rendersDetail ? {} : undefined });
    const mayBeShell = (draft.render || draft.request) && !draft.rendersDetail && this.details.size === 0;
    if (page instanceof PageError || !mayBeShell || !(url.includes("#") || needsBrowser(new OpenPage(page))))
      return page;
    draft.rendersDetail = true;
    return this.#fetchDetail(url);
  }

  async #secondPage(pager: PagerDraft): Promise<PageRequest | undefined> {
    const { address, body, step, settings, fields } = pager;
    const { request = { method: "GET", headers: {} }, render, list } = this.draft;
    const get = (url: string | undefined): PageRequest | undefined =>
      url ? { ...request, url, render: render ? {} : undefined } : undefined;
    const at = (token: string, inAddress = token): PageRequest | undefined => {
      const second = get(address?.replace("{page}", inAddress) ?? this.first.url);
      return second && body ? { ...second, body: body.replace("{page}", token) } : second;
    };
    if (step ?? settings.click) {
      const { css } = list.rows;
      const rendering: Rendering = { surveys: true, rows: css ? { kind: "css", selector: css } : undefined };
      if (settings.click) rendering.pager = { click: settings.click, turn: 1 };
      else if (step?.css) rendering.steps = [{ kind: "click", css: step.css, times: 2, optional: true }];
      else rendering.steps = [{ kind: "scroll", times: 2 }];
      return { ...request, url: this.first.url, render: rendering };
    }
    if ((address ?? body) && settings.start)
      return at(String(Number(settings.start) + (settings.first ? 0 : Number(settings.step ?? 1))));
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
    return (address ?? body) && next[0]
      ? at(next[0], encodeURIComponent(next[0]))
      : get(onward[Math.min(1, onward.length - 1)]);
  }

  async #fetch(request: PageRequest): Promise<Page | PageError> {
    try {
      return await this.host.fetch(request);
    } catch (error) {
      if (error instanceof PageError) return error;
      if (codeOf(error) === "no-browser") return new PageError("no-browser", messageOf(error));
      throw error;
    }
  }
}
