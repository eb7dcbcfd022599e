import type { PagePlan, Template } from "../../rdf/plan.ts";
import { expand } from "../templates.ts";
import { type Clock, formatDate, fromWallClock, inZone, shift } from "../time.ts";

/**
 * The value of `{page}` on the page at an index, counted from 0. Null means that the series ends before it, and
 * undefined that the form has no such value.
 */
export function tokenAt(page: PagePlan, index: number, clock: Clock): string | null | undefined {
  // The unnumbered first page is read in addition to the numbered ones.
  const steps = page.first === undefined ? index : Math.max(0, index - 1);
  switch (page.kind) {
    case "links":
      return undefined;
    case "cursor":
      return "";
    case "click":
      return String(index);
    case "form":
    case "numbers": {
      const number = page.start + steps * page.step;
      if (page.end !== undefined && (page.end - number) * page.step < 0) return null;
      return String(number).padStart(page.kind === "numbers" ? page.width : 0, "0");
    }
    case "dates": {
      const byTheDay = "dwMy".includes(page.step.unit);
      const dateOf = (template: Template): Date => {
        const text = expand(template, { clock });
        return byTheDay || text.length === 10
          ? fromWallClock(text.slice(0, 10).split("-").map(Number), clock.timezone)
          : inZone(Date.parse(text), clock.timezone);
      };
      const [date, end] = [shift(dateOf(page.start), page.step, steps), dateOf(page.end)];
      const token = formatDate(date, page.format);
      // A step of a month from the 31st must still reach an end that falls early in the last month.
      const isPastEnd = (end.getTime() - date.getTime()) * page.step.amount < 0;
      const endsThisPeriod =
        "My".includes(page.step.unit) &&
        steps > 0 &&
        token === formatDate(end, page.format) &&
        Math.abs(end.getTime() - date.getTime()) < 366 * 86_400_000;
      return isPastEnd && !endsThisPeriod ? null : token;
    }
  }
}
