import type { Frame, Locator, Page } from "playwright-core";
import type { Rendering } from "../../engine/contracts/fetcher.ts";
import { messageOf, PageError } from "../../engine/errors.ts";
import type { BrowserNotes } from "../../engine/web/rendered.ts";
import { describeStep, MAX_TIMES, type Step, UNLIMITED } from "../../rdf/steps.ts";
import { firstLineOf } from "./chromium.ts";
import { ask, type Frames, ignoreNavigation } from "./frames.ts";
import type { Content, Keeping } from "./probe.ts";
import type { Router } from "./routing.ts";
import { ANSWERED, LOADED, PAINTED, type Settling } from "./settling.ts";

/** For an element to stop moving, and to come out from under whatever covers it. */
const CLICKABLE_WITHIN_MS = 2000;
/** An element that a page lacks after so long at rest will not come. */
const GIVEN_UP = { quietMs: 5000, timersUpToMs: 10_000 };

type Target = { frame: Frame; first: Locator; count: number };
type StepOf<Kind extends Step["kind"]> = Extract<Step<string>, { kind: Kind }>;

export interface StepHost {
  page: Page;
  frames: Frames;
  router: Router;
  settling: Settling;
  /** Whether a page of that address may be given the value. */
  mayEnter(value: string, url: URL): boolean;
  /** Each action has the whole `timeout`. */
  restartClock(): void;
}

/** Does a rule's steps in one page. */
export class Steps {
  /** The step under way, as the rule has it. */
  current: string | undefined;
  notes: Pick<BrowserNotes, "isCut" | "remarks"> = {};
  /** The fields that were filled in, which a screenshot covers. */
  readonly filled: Locator[] = [];

  constructor(
    private readonly host: StepHost,
    private readonly rendering: Rendering,
  ) {}

  async run(steps: Step<string>[]): Promise<void> {
    for (const step of steps) {
      if (this.host.router.unrenderable) break;
      this.current = describeStep(step);
      this.host.restartClock();
      await this.#do(step);
      this.host.router.data.checkComplete(false);
    }
    this.current = undefined;
  }

  /** Clicks on to the next state of the page. Gives false if there is nothing to click. */
  async turnPage(css: string): Promise<boolean> {
    const { router, settling } = this.host;
    this.current = `<page click="${css}">`;
    this.host.restartClock();
    const target = await this.findClickable(css);
    if (target) {
      this.notes = {};
      router.data.turn();
      const before = await this.#content("none");
      await this.#act(() => click(target.first));
      // A pager often marks the new page before its rows have come.
      const hasTurned = await settling.untilShown(async () => {
        if (this.rendering.capture !== undefined) return router.data.captured.length > 0;
        const now = await this.#content("none");
        const hasRows = this.rendering.rows !== undefined && before.rows > 0;
        return hasRows ? now.rows > 0 && now.rowsDigest !== before.rowsDigest : now.digest !== before.digest;
      });
      router.data.checkComplete(!hasTurned);
      if (!hasTurned && this.rendering.pager?.turn === 1 && (await this.#content("none")).digest === before.digest)
        this.#remark(`${this.current} changed nothing on the first page, which is taken for the only one`, true);
    }
    this.current = undefined;
    return target !== undefined;
  }

  /** A button may be hidden or disabled for a moment while its list loads. */
  async findClickable(css: string): Promise<Target | undefined> {
    const { frames, settling } = this.host;
    const found = await settling.until(async () => {
      const isLastLook = await settling.isStill({ ...ANSWERED, quietMs: LOADED.quietMs });
      const target = await frames.find(css);
      const [element] = (await target?.first.elementHandles()) ?? [];
      const isUsable = target && element && !(await ask(target.frame, "isDisabled", element));
      await element?.dispose();
      return isUsable ? target : isLastLook && "none";
    });
    return found === "none" ? undefined : found;
  }

  #do(step: Step<string>): Promise<void> {
    switch (step.kind) {
      case "fill":
      case "select":
        return this.#enter(step);
      case "press":
        return this.#press(step);
      case "click":
        return step.times === 1 ? this.#clickOnce(step) : this.#clickAgainAndAgain(step);
      case "scroll":
        return this.#scroll(step);
      case "waitfor":
        return this.#waitFor(step);
    }
  }

  async #enter({ kind, css, value }: StepOf<"fill" | "select">): Promise<void> {
    // A styled list often hides the real one behind it.
    const { frame, first } = await this.#require(css, { visible: kind === "fill" });
    const url = new URL(frame.url());
    if (!this.host.mayEnter(value, url))
      throw new PageError("step", `its value is a secret, which the rule did not write for ${url.origin}`);
    if (kind === "fill") this.filled.push(first);
    await this.#act(() => (kind === "fill" ? first.fill(value, { timeout: 0 }) : this.#choose(first, value)));
    await this.host.settling.untilStill(ANSWERED);
  }

  async #choose(list: Locator, value: string): Promise<void> {
    const option = list.locator("option").and(list.page().locator(`[value=${JSON.stringify(value)}]`));
    const labels = async (): Promise<string[]> =>
      (await list.locator("option").allTextContents()).map((text) => text.trim());
    const isOffered = async (): Promise<boolean> =>
      (await option.count()) > 0 || (await labels()).includes(value.trim());
    if (!(await isOffered()) && !(await this.host.settling.untilShown(isOffered)))
      throw new PageError(
        "step",
        `it has no such option; its options are: ${(await labels()).slice(0, 20).join(", ")}`,
      );
    await list.selectOption(value.trim(), { force: true, timeout: 0 });
  }

  async #press({ key, css }: StepOf<"press">): Promise<void> {
    const target = css === undefined ? undefined : await this.#require(css);
    const before = await this.#content("none");
    await this.#act(() => (target ? target.first.press(key, { timeout: 0 }) : this.host.page.keyboard.press(key)));
    await this.#untilChanged(before);
  }

  async #clickOnce({ css, optional }: StepOf<"click">): Promise<void> {
    const target = optional ? await this.findClickable(css) : await this.#require(css);
    if (!target) return;
    const before = await this.#content("none");
    await this.#act(() => click(target.first));
    await this.#untilChanged(before);
  }

  async #untilChanged(before: Content): Promise<void> {
    const { settling, router } = this.host;
    const hasChanged = async (): Promise<boolean> => (await this.#content("none")).digest !== before.digest;
    router.data.checkComplete(!(await settling.untilShown(hasChanged)));
  }

  async #clickAgainAndAgain({ css, times, optional }: StepOf<"click">): Promise<void> {
    const { frames, router } = this.host;
    let target = await this.findClickable(css);
    if (!target && !optional && !(await frames.find(css, { visible: false })))
      this.#remark(`${this.current} found nothing to click; if a short list has no such element, add optional="true"`);
    await this.#repeat(times, "replaced", {
      hasMore: async () => (target = await this.findClickable(css)) !== undefined,
      act: async () => {
        const { documents } = router;
        await this.#act(async () => target && click(target.first));
        await this.host.settling.untilStill(ANSWERED);
        if (router.documents !== documents)
          throw new PageError(
            "step",
            `it leads to another page, so the rows before would be lost; use <page click="${css}">`,
          );
      },
      // Each of many "show all" buttons goes when it is clicked.
      hasActed: async () => ((await frames.find(css))?.count ?? 0) < (target?.count ?? 0) && (target?.count ?? 0) > 1,
    });
  }

  async #scroll({ css, times }: StepOf<"scroll">): Promise<void> {
    const { frames, settling } = this.host;
    const { rows } = this.rendering;
    const aim = async (): Promise<Frame> => {
      if (css !== undefined) {
        const { frame, first } = await this.#require(css);
        await ask(frame, "aimScroll", rows, await first.elementHandle());
        return frame;
      }
      const claims = await frames.each(async (frame) => ({ frame, claim: await ask(frame, "aimScroll", rows) }));
      return claims.reduce((best, other) => (other.claim > best.claim ? other : best)).frame;
    };
    await this.#repeat(times, "scrolled", {
      act: async () => {
        const frame = await aim();
        for (let isAhead = true; isAhead;) {
          isAhead = (await this.#act(() => ask(frame, "scrollOn"))) ?? false;
          await settling.untilStill(PAINTED);
          await this.#content("scrolled");
        }
      },
    });
  }

  /** Acts until the list stops growing, or for as many times as the step allows. */
  async #repeat(
    times: number,
    keeping: Keeping,
    step: { act(): Promise<void>; hasMore?(): Promise<boolean>; hasActed?(): Promise<boolean> },
  ): Promise<void> {
    const { router, settling } = this.host;
    let most = await this.#content(keeping);
    for (let done = 0; (await step.hasMore?.()) ?? true; done++) {
      if (done === (times === UNLIMITED ? MAX_TIMES : times)) {
        this.notes.isCut = true;
        if (times === UNLIMITED)
          this.#remark(`${this.current} stopped after ${MAX_TIMES} times, before the list ended; set a higher times`);
        return;
      }
      const [before, captured] = [most, router.data.captured.length];
      await step.act();
      const hasGrown = await settling.untilShown(async () => {
        const now = await this.#content(keeping);
        most = { ...now, size: Math.max(now.size, before.size) };
        const hasNewData = router.data.captured.length > captured && now.digest !== before.digest;
        return (
          now.rowsSeen > before.rowsSeen || now.size > before.size || hasNewData || ((await step.hasActed?.()) ?? false)
        );
      });
      router.data.checkComplete(!hasGrown);
      if (!hasGrown || router.unrenderable) return;
    }
  }

  async #waitFor({ css }: StepOf<"waitfor">): Promise<void> {
    const { frames, settling, router } = this.host;
    await settling.until(async () => router.unrenderable ?? (await frames.find(css, { visible: false })));
  }

  async #require(css: string, options?: { visible: boolean }): Promise<Target> {
    const { frames, settling } = this.host;
    const found = await settling.until(async () => {
      const isLastLook = await settling.isStill(GIVEN_UP);
      return (await frames.find(css, options)) ?? (isLastLook && "none");
    });
    if (found !== "none") return found;
    const isHidden = await frames.find(css, { visible: false });
    throw new PageError("step", isHidden ? "what it matches is hidden" : "nothing matches it");
  }

  async #act<Result>(action: () => Promise<Result>): Promise<Result | undefined> {
    const { frames, router, settling } = this.host;
    this.host.restartClock();
    await frames.each((frame) => ask(frame, "beginAction")).catch(ignoreNavigation);
    router.beginAction();
    try {
      return await action();
    } catch (error) {
      if (error instanceof PageError || /closed|crash/i.test(messageOf(error))) throw error;
      if (/navigat|destroyed/i.test(firstLineOf(error))) return undefined;
      throw new PageError("step", firstLineOf(error).replace(/^Error: /, ""), { cause: error });
    } finally {
      settling.restart();
    }
  }

  #content(keeping: Keeping): Promise<Content> {
    return this.host.settling.until(() => this.host.frames.content(this.rendering.rows, keeping));
  }

  #remark(message: string, isCut = false): void {
    (this.notes.remarks ??= []).push(message);
    if (isCut) this.notes.isCut = true;
  }
}

/** An element under a banner is clicked all the same. The trial comes first, since a click must never be made twice. */
async function click(element: Locator): Promise<void> {
  const isFree = await element.click({ trial: true, timeout: CLICKABLE_WITHIN_MS }).then(
    () => true,
    () => false,
  );
  await (isFree ? element.click({ timeout: 0 }) : element.dispatchEvent("click", undefined, { timeout: 0 }));
}
