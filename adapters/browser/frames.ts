import type { ElementHandle, Frame, Locator, Page } from "playwright-core";
import { messageOf, PageError, SluiceError } from "../../engine/errors.ts";
import type { Selector } from "../../rdf/plan.ts";
import { firstLineOf } from "./chromium.ts";
import { type Content, frameMark, type Keeping, type Look, PROBE, type Probe } from "./probe.ts";

/** A frame that takes longer to answer, such as an advertisement that spins, is left out. */
const FRAME_ANSWERS_WITHIN_MS = 5000;
const NAVIGATING = /context was destroyed|navigating|navigation|detached/i;

type Answer<Name extends keyof Probe> = Awaited<ReturnType<Probe[Name]>>;

/** Calls the probe of one frame. */
export function ask<Name extends keyof Probe>(
  frame: Frame,
  name: Name,
  ...args: Parameters<Probe[Name]>
): Promise<Answer<Name>> {
  type Globals = Record<string, Record<string, (...args: unknown[]) => unknown>>;
  const call = ([probe, method, given]: [string, string, unknown[]]): unknown =>
    (globalThis as unknown as Globals)[probe]?.[method]?.(...given);
  return frame.evaluate(call, [PROBE, name, args] as [string, string, unknown[]]) as Promise<Answer<Name>>;
}

/** A page may leave for another at any moment. It is then looked at again. */
export function ignoreNavigation(error: unknown): undefined {
  if (error instanceof SluiceError || !NAVIGATING.test(messageOf(error).split("\n", 1)[0] ?? "")) throw error;
  return undefined;
}

/** A page with all its frames, taken as one. */
export class Frames {
  constructor(private readonly page: Page) {}

  /** The answers of the frames that give one, the main frame's first. */
  async each<Result>(work: (frame: Frame) => Promise<Result>): Promise<Result[]> {
    const main = this.page.mainFrame();
    const frames = this.page.frames().filter((frame) => frame !== main && hasDocument(frame));
    const answers = await Promise.all([work(main), ...frames.map((frame) => unlessSilent(work(frame)))]);
    return answers.filter((answer) => answer !== undefined);
  }

  async look(): Promise<Look> {
    const looks = await this.each((frame) => ask(frame, "look"));
    const timers = looks.flatMap(({ timerMs }) => timerMs ?? []);
    return {
      isLoading: looks[0]?.isLoading ?? true,
      requests: sum(looks, "requests"),
      elements: sum(looks, "elements"),
      timerMs: timers.length > 0 ? Math.min(...timers) : null,
    };
  }

  async content(rows: Selector | undefined, keeping: Keeping): Promise<Content> {
    const all = await this.each((frame) => ask(frame, "content", rows, keeping));
    const names = ["size", "digest", "rows", "rowsDigest", "rowsSeen"] as const;
    return Object.fromEntries(names.map((name) => [name, sum(all, name)])) as Record<keyof Content, number>;
  }

  /** Whether the page has been parsed, and has a match. The probe is quicker, but knows only standard CSS. */
  async has(css: string): Promise<boolean> {
    const answers = await this.each((frame) => ask(frame, "has", css));
    if (answers[0] === "loading") return false;
    return (
      answers.includes("yes") || (answers[0] === "unsure" && (await this.find(css, { visible: false })) !== undefined)
    );
  }

  /** The matches in the first frame that has any, and how many they are. */
  async find(
    css: string,
    { visible = true } = {},
  ): Promise<{ frame: Frame; first: Locator; count: number } | undefined> {
    const matchesIn = async (frame: Frame): Promise<{ frame: Frame; first: Locator; count: number }> => {
      const all = frame.locator(`css=${inBrowserCss(css)}`);
      const matches = visible ? all.filter({ visible }) : all;
      return { frame, first: matches.first(), count: await matches.count() };
    };
    try {
      return (await this.each(matchesIn)).find(({ count }) => count > 0);
    } catch (error) {
      if (!/selector/i.test(firstLineOf(error))) throw error;
      throw new PageError("bad-selector", `the browser does not understand the selector "${css}"; use plain CSS`);
    }
  }

  /** The markup with that of the frames and shadow roots in it. Null if it is too long. */
  markup(maxLength: number): Promise<string | null> {
    return markupOf(this.page.mainFrame(), maxLength);
  }
}

async function markupOf(frame: Frame, maxLength: number): Promise<string | null> {
  type Part = { element: ElementHandle; markup: string | null };
  const partOf = async (child: Frame): Promise<Part> => ({
    markup: await markupOf(child, maxLength),
    element: await child.frameElement(),
  });
  const children = frame.childFrames().filter(hasDocument);
  const parts = (await Promise.all(children.map((child) => unlessSilent(partOf(child))))).filter(
    (part): part is Part => part !== undefined && part.markup !== "",
  );
  const frames = parts.map(({ element }) => element);
  let whole = await ask(frame, "markup", { frames, isFramed: frame.parentFrame() !== null, maxLength });
  for (const [index, { markup }] of parts.entries()) {
    if (whole === null || markup === null || whole.length > maxLength) return null;
    whole = whole.replace(`<!--${frameMark(index)}-->`, () => markup);
  }
  return whole;
}

/** A frame that was never loaded has nothing to answer with. */
const hasDocument = (frame: Frame): boolean => /^(https?|about|blob|data):/.test(frame.url());

function unlessSilent<Result>(answer: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), FRAME_ANSWERS_WITHIN_MS);
    void answer.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}

function sum<Name extends string>(items: Record<Name, number>[], name: Name): number {
  return items.reduce((total, item) => total + item[name], 0);
}

/** Playwright has the rule language's `:contains()` under another name. */
function inBrowserCss(css: string): string {
  return css.replace(
    /:i?contains\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*?))\s*\)/g,
    (_, ...texts: (string | undefined)[]) => `:has-text(${JSON.stringify(texts[0] ?? texts[1] ?? texts[2])})`,
  );
}
