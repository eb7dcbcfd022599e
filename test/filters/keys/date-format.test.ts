import { expect, test } from "vitest";
import { planOf, refusalOf } from "../../rdf/compile.ts";

const rule = (format) =>
  `<task id="t"><filter id="f" in="https://site.example/"><key id="at" type="date" format="${format}"/></filter></task>`;

test.each([
  ["yyyy-mm-dd", /write MM for the month/],
  ["yyyy-MM-dd HH:MM", /write mm for the minute/],
  ["yyyy-MM-dd HH:mm:SS", /write ss for the second/],
  ["dd/MM/yyyy HH:mm a", /write hh beside AM or PM/],
  ["dd/MM/yyyy dd", /contradict each other/],
  ["yyyy-mm-dd HH:mm", /no month/],
])("the format %s is a mistake in the rule", async (format, reason) => {
  expect((await refusalOf(rule(format))).message).toMatch(reason);
});

test.each(["EEE, dd MMM yyyy HH:mm:ss z", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "h:mm a", "yyyyMMddHHmmss", "MMMM yyyy"])(
  "the format %s is accepted",
  async (format) => {
    expect((await planOf(rule(format))).filters[0].keys[0].format).toBe(format);
  },
);
