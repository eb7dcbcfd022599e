import { setMaxListeners } from "node:events";
import type { Rendering } from "../../engine/contracts/fetcher.ts";
import { PageError, SluiceError, TransientError } from "../../engine/errors.ts";
import { pause } from "../../engine/waiting.ts";
import { formatDuration } from "../../engine/time.ts";
import { decodeBytes, encodeText } from "../../engine/web/charset.ts";
import { type BrowserNotes, withNotes } from "../../engine/web/rendered.ts";
import { stepsAfterTurn } from "../../rdf/steps.ts";
import { tooLarge } from "../http/decompress.ts";
import { type Exchange, type Reply, type Send } from "../http/exchange.ts";
import { firstLineOf } from "./chromium.ts";
import { Frames, ignoreNavigation } from "./frames.ts";
import { type Network, Router } from "./routing.ts";
import { saveScreenshot } from "./screenshots.ts";
import { LOADED, Settling } from "./settling.ts";
import { Steps } from "./steps.ts";
import type { Tab } from "./tab.ts";

/** One address in a tab, from its loading through each state that `<page click>` leads to. */
export class Visit {
  /** The clicks of the pager so far. It is -1 until the page is loaded. */
  turn = -1;
  /** Whether the pager has something to click. */
  hasNext = false;
  /** Aborted, with the reason, when the visit is over. */
  readonly #end = new AbortController();
  readonly #router: Router;
  readonly #frames: Frames;
  readonly #settling: Settling;
  readonly #steps: Steps;
  readonly #rendering: Rendering;
  #deadline: NodeJS.Timeout | undefined;
  /** What the page is being waited for, as a failure would name it. */
  #lacks: (() => string) | undefined;

  constructor(
    readonly tab: Tab,
    private readonly network: Network,
    private exchange: Exchange,
    private readonly document: Reply,
    sendPage: Send,
  ) {
    const { signal } = this.#end;
    setMaxListeners(0, signal);
    const { page } = tab;
    this.#rendering = { ...exchange.render };
    const router = (this.#router = tab.router = new Router(network, tab, exchange, document, sendPage, this.#end));
    const frames = (this.#frames = new Frames(page));
    const settling = (this.#settling = new Settling(frames, router, network.settings.timeoutMs, signal));
    const restartClock = (): void => void this.#deadline?.refresh();
    const { secrets } = network;
    // A login's page decides where its form is, as it does without a browser.
    const mayEnter = (value: string, url: URL): boolean =>
      exchange.purpose === "login" ||
      secrets.all.every(
        (secret) =>
          secret.place !== "body" ||
          !secret.value ||
          !value.includes(secret.value) ||
          secrets.mayGoTo(secret, url, exchange.grant),
      );
    this.#steps = new Steps({ page, frames, router, settling, mayEnter, restartClock }, this.#rendering);
  }

  get isOver(): boolean {
    return this.#end.signal.aborted;
  }

  /** Goes on to the state of the page that `exchange` asks for. After a failure the visit is over. */
  async read(exchange: Exchange, stop: AbortSignal): Promise<Reply> {
    this.exchange = exchange;
    this.#rendering.pager = exchange.render?.pager;
    const { signal } = this.#end;
    const onStop = (): void => this.#end.abort(stop.reason);
    const ended = new Promise<never>((_, reject) => (signal.onabort = () => reject(signal.reason as Error)));
    // A request that waits for its turn at the host has a timeout of its own.
    const onDeadline = (): unknown =>
      this.#router.isAnswering ? this.#deadline?.refresh() : this.#end.abort(this.#lateness());
    this.#deadline = setTimeout(onDeadline, this.network.settings.timeoutMs);
    stop.addEventListener("abort", onStop);
    this.#router.resume();
    try {
      // A script that never returns leaves calls to the page unanswered, hence the race.
      return await Promise.race([ended, this.#advance()]);
    } catch (error) {
      this.end();
      stop.throwIfAborted();
      throw await this.#explain(error);
    } finally {
      clearTimeout(this.#deadline);
      this.#deadline = undefined;
      signal.onabort = null;
      stop.removeEventListener("abort", onStop);
      this.#router.hold();
    }
  }

  end(): void {
    this.#end.abort(new PageError("browser", "the page was closed"));
  }

  async #advance(): Promise<Reply> {
    const { steps = [], pager } = this.#rendering;
    if (this.turn < 0) {
      await this.#load();
      await this.#steps.run(steps);
      this.turn = 0;
    }
    // A list that has become shorter since an earlier run of these clicks ends on its last page.
    for (; pager && this.turn < pager.turn && !this.#router.unrenderable; this.turn++) {
      if (!(await this.#steps.turnPage(pager.click))) break;
      await this.#steps.run(stepsAfterTurn(steps));
    }
    await this.#untilReady();
    this.hasNext = !this.#router.unrenderable && !!pager && !!(await this.#steps.findClickable(pager.click));
    this.#router.data.checkComplete(false);
    const reply = await this.#settling.until(async () => this.#router.unrenderable ?? (await this.#snapshot()));
    await this.tab.cookies.sync();
    return { ...reply, movedTo: this.document.movedTo };
  }

  async #load(): Promise<void> {
    const { steps = [], wait, pager } = this.#rendering;
    const address = this.document.url.href + (this.exchange.render?.fragment ?? "");
    await this.tab.load(address);
    if (steps.length === 0 && !pager?.turn) return;
    // What `wait` names may come only with the steps.
    await this.#settling.until(async () => (await this.#has(wait)) || this.#settling.isStill(LOADED));
    await this.#inspect();
  }

  /** Waits for what `wait` and `capture` name. Without a `wait`, the page must have come to rest. */
  async #untilReady(): Promise<void> {
    const { wait, capture, steps = [] } = this.#rendering;
    const { data } = this.#router;
    const hasActed = this.exchange.purpose !== "login" && (steps.length > 0 || this.turn > 0);
    // A click that brought no response has turned to nothing, which ends the pages.
    const lacksData = (): boolean => capture !== undefined && this.turn === 0 && data.captured.length === 0;
    this.#deadline?.refresh();
    this.#lacks = () =>
      wait !== undefined && !lacksData()
        ? `nothing matched <request wait="${wait}">`
        : lacksData()
          ? data.describeMiss()
          : "the page did not finish loading";
    await this.#settling.until(async () => {
      if (this.#router.unrenderable) return true;
      data.checkComplete(false);
      const isShown = wait === undefined ? hasActed || (await this.#settling.isStill(LOADED)) : await this.#has(wait);
      if (isShown && !lacksData()) return true;
      if (!this.exchange.inspect || !(await this.#settling.isStill(LOADED))) return false;
      await this.#inspect();
      await pause(LOADED.quietMs, this.#end.signal);
      return false;
    });
    this.#lacks = undefined;
  }

  async #has(css: string | undefined): Promise<boolean> {
    if (css === undefined || this.#router.isNavigating) return false;
    return this.#frames.has(css);
  }

  /** A block page or a logged-out page will never have what is waited for, and is told at once. */
  async #inspect(): Promise<void> {
    const reply =
      this.exchange.inspect && !this.#router.unrenderable && (await this.#snapshot().catch(ignoreNavigation));
    if (reply) this.exchange.inspect?.(reply);
  }

  /** Gives nothing if the page left for another meanwhile. */
  async #snapshot(): Promise<Reply | undefined> {
    const { maxBytes } = this.network.settings;
    const { documents, charset: own } = this.#router;
    const markup = await this.#frames.markup(maxBytes);
    if (this.#router.isNavigating || this.#router.documents !== documents) return undefined;
    if (markup === null) throw tooLarge(maxBytes);
    const { steps, capture, pager, surveys } = this.#rendering;
    const responses = this.#router.data.captured;
    const notes: BrowserNotes = {
      ...this.#steps.notes,
      hasNext: this.hasNext,
      captured: responses.map(({ text }) => text),
    };
    if (surveys) notes.requests = responses.map(({ request }) => request);
    const html = (steps ?? capture ?? pager ?? surveys) ? withNotes(markup, notes) : markup;
    // The page keeps its charset where it can, since the queries of its links are sent in that.
    const inOwn = encodeText(html, own);
    const isKept = own === "utf-8" || decodeBytes(inOwn, own) === html;
    const [bytes, charset] = isKept ? [inOwn, own] : [Buffer.from(html), "utf-8"];
    if (bytes.length > maxBytes) throw tooLarge(maxBytes);
    const shown = this.tab.page.url();
    const url = new URL(/^https?:/.test(shown) ? shown : this.exchange.url);
    return { status: 200, headers: { "content-type": `text/html; charset=${charset}` }, url, bytes, charset };
  }

  #lateness(): PageError {
    const { firstFailure } = this.#router;
    const inStep = this.#steps.current !== undefined;
    const what = inStep ? "it did not finish" : (this.#lacks?.() ?? "the page did not finish loading");
    // Where all that the page asked for has come, a step would only fail again.
    const Kind = inStep && !firstFailure && !this.#router.isBusy ? PageError : TransientError;
    return new Kind(
      inStep ? "step" : "timeout",
      `${what} within ${formatDuration(this.network.settings.timeoutMs)} (<http timeout>)` +
        (firstFailure ? `; the page could not load ${firstFailure}` : ""),
    );
  }

  /** Names the step that failed, and saves what the page looked like. */
  async #explain(error: unknown): Promise<unknown> {
    if (!(error instanceof SluiceError))
      return new TransientError("browser", `the browser failed: ${firstLineOf(error)}`, { cause: error });
    const step = this.#steps.current;
    if (step === undefined || !(error instanceof PageError) || !/^(step|bad-selector|http-\d+)$/.test(error.code))
      return error;
    const { screenshots } = this.network;
    const name = `${this.exchange.url.href} ${this.exchange.render?.fragment} ${step}`;
    const file = screenshots && (await saveScreenshot(screenshots, name, this.tab.page, this.#steps.filled));
    // The step may have failed because the site turned the page away. A page that gave no picture is hung.
    if (file) await this.#inspect();
    const Kind = error instanceof TransientError ? TransientError : PageError;
    const where = file ? `; a screenshot is in ${file}` : "";
    return new Kind(error.code, `${step} failed: ${error.message}${where}`, { cause: error });
  }
}
