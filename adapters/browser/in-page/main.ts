// Bundled into dist/in-page.js.
import { PROBE, type Probe } from "../probe.ts";
import { Activity } from "./activity.ts";
import { markupOf } from "./markup.ts";
import { RowKeeper } from "./rows.ts";
import { Scroller } from "./scroller.ts";
import { digestOf, findAll, findRows, roots } from "./tree.ts";

const DISABLED = ':disabled, [disabled], [aria-disabled="true"]';
const DISABLED_CLASS = /(^|[\s_-])disabled?($|\s)/i;

const activity = new Activity();
const keeper = new RowKeeper();
const scroller = new Scroller();

const probe: Probe<Element> = {
  look: () => ({ ...activity.pending, isLoading: document.readyState === "loading", elements: findAll("*").length }),
  has(css) {
    if (document.readyState === "loading") return "loading";
    try {
      return document.querySelector(css) ? "yes" : roots().length > 1 ? "unsure" : "no";
    } catch {
      return "unsure";
    }
  },
  beginAction: () => activity.begin(),
  content(selector, keeping) {
    const text = roots().map((root) => (root === document ? document.body : root)?.textContent);
    const links = findAll("a, img").map((link) => link.getAttribute("href") ?? link.getAttribute("src"));
    const whole = text.join();
    return {
      size: whole.length + links.length,
      digest: digestOf(whole + links.join()),
      ...keeper.note(findRows(selector), keeping),
    };
  },
  aimScroll: (selector, element) => scroller.aim(findRows(selector), element),
  scrollOn: () => scroller.advance(),
  // A pager often marks the item around its link.
  isDisabled: (element) =>
    element.closest(DISABLED) !== null ||
    [element, element.parentElement].some((each) => DISABLED_CLASS.test(each?.getAttribute("class") ?? "")),
  markup({ frames, isFramed, maxLength }) {
    const markup = markupOf(frames, keeper.gone(), isFramed);
    return markup.length > maxLength ? null : markup;
  },
  stop(forgets) {
    window.stop();
    activity.end();
    for (const frame of findAll("iframe, frame")) frame.remove();
    if (!forgets) return true;
    const forget = (): void => {
      localStorage.clear();
      sessionStorage.clear();
      window.name = "";
    };
    forget();
    // A page may write to its storage as it is left, so this goes last among the listeners.
    for (const event of ["pagehide", "visibilitychange", "unload"]) addEventListener(event, forget);
    return !activity.hasDatabase;
  },
};

Object.defineProperty(window, PROBE, { value: probe });
