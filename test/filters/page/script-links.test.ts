import { expect, test } from "vitest";
import { serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

const PAGER = `<page css="a.next@href"/>`;
const TO_SECOND = `<a class="next" href="/2">next</a>`;

test.each([
  ["a pager that calls a script", PAGER, `<a class="next" href="javascript:go(2)">next</a>`, "", /javascript:go\(2\)/],
  [
    "a pager with a handler",
    `<page css=".pager"/>`,
    `<p class="pager"><a href="#" onclick="go(2)">2</a></p>`,
    "",
    /go\(2\)/,
  ],
  ["a blank link on the first page", PAGER, `<a class="next" href="javascript:;">next</a>`, "", /<page click/],
  ["a blank link on a later page", PAGER, TO_SECOND, `<a class="next" href="javascript:;">next</a>`, /^$/],
  ["a disabled link", PAGER, `<a class="next disabled" href="javascript:go(2)">next</a>`, "", /^$/],
  ["a link to follow", `<follow css="a"/>`, `<a href="javascript:show(7)">7</a>`, "", /cannot follow .*show\(7\)/],
  [
    "a row's link",
    `<key id="url" css="a@href"/>`,
    `<a href="javascript:show(7)">7</a>`,
    "",
    /"f.url" is null .*show\(7\)/,
  ],
])("without a browser: %s", async (_, setting, first, second, warning) => {
  const site = await serve({ "/": `<h1>1</h1>${first}`, "/2": `<h1>2</h1>${second}` });
  const rule = `<task id="t"><filter id="f" in="${site.url}/">${setting}<key id="h" css="h1"/></filter></task>`;
  expect((await workspace().run(rule)).messages.join("\n")).toMatch(warning);
});
