import fc from "fast-check";
import { expect, test } from "vitest";
import { descendantsOf } from "../../../filters/html/nodes.ts";
import { parseHtml } from "../../../filters/html/parse.ts";
import { sanitizePage } from "../../../services/previews/sanitize.ts";

const HOSTILE = [
  "<script>alert(1)</script>",
  "<img src=x onerror=alert(1)>",
  '<img src="//evil.test/a.png" srcset="//evil.test/b.png 2x">',
  '<img src="data:image/svg+xml,<svg onload=alert(1)>">',
  '<a href="javascript:alert(1)" ping="//evil.test">a</a>',
  '<meta http-equiv="refresh" content="0;url=//evil.test">',
  '<base href="//evil.test"><link rel="preconnect" href="//evil.test">',
  '<iframe srcdoc="<script>alert(1)</script>"></iframe><object data="//evil.test"></object><embed src="//evil.test">',
  '<form action="//evil.test"><button formaction="//evil.test">go</button></form>',
  '<video poster="//evil.test"><source src="//evil.test"></video><table background="//evil.test">',
  "<svg><style><img src=x onerror=alert(1)></style></svg>",
  "<math><mtext><table><mglyph><style><!--</style><img title='--><img src=1 onerror=alert(1)>'>",
  '<noscript><p title="</noscript><img src=x onerror=alert(1)>">',
  "<style></style/><img src=x onerror=alert(1)></style>",
  "<xmp><img src=x onerror=alert(1)></xmp><plaintext><img src=x onerror=alert(1)>",
];
const HARMLESS_TAG = /^(html|head|body|style|a|img|p|div|span|table|tbody|tr|td|b)$/;

/** What a browser would find that could run or load something. */
function dangersIn(html) {
  return descendantsOf(parseHtml(html).root).flatMap(({ name, attribs }) => [
    ...(HARMLESS_TAG.test(name) ? [] : [name]),
    ...Object.keys(attribs).filter((attribute) => !/^(data-href|title)$/.test(attribute)),
  ]);
}

test.each(HOSTILE)("leaves nothing dangerous of %s", (html) => {
  expect(dangersIn(html)).not.toEqual([]);
  expect(dangersIn(sanitizePage(html))).toEqual([]);
});

test("nor of any mixture of their pieces", () => {
  const pieces = [...HOSTILE.flatMap((html) => html.split(/(?=<)/)), "<b>", "</p>", "<td>", "<!--", '"', "<"];
  const pages = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((some) => some.join(""));
  fc.assert(
    fc.property(pages, (html) => dangersIn(sanitizePage(html)).length === 0),
    { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 1500) },
  );
});

test("numbers each element by its place in the page's own tree, whatever is dropped or renamed", () => {
  const html = '<script>1</script><form><x-card data-sluice="1"><p>一</p></x-card></form><table><td>二</table>';
  const original = descendantsOf(parseHtml(html).root);
  const shown = descendantsOf(parseHtml(sanitizePage(html, { numbered: true })).root);
  expect(shown.map(({ attribs }) => original[attribs["data-sluice"]].name).join(" ")).toBe(
    "html head body form x-card p table tbody tr td",
  );
});

test("keeps the text, the styles and stored images", () => {
  const storedImage = (source) => (source === "/files/a.png" ? "api/a.png" : undefined);
  expect(
    sanitizePage('<p style="color:red">a &lt; b<img src="/files/a.png"><img src="b.png">', { storedImage }),
  ).toContain('<p style="color:red">a &lt; b<img src="api/a.png" /><img /></p>');
});
