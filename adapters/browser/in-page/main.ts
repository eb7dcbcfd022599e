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
};

Object.defineProperty(window, PROBE, { value: probe });
