import fc from "fast-check";
import { expect, test } from "vitest";
import { selectCss } from "../../../filters/html/css.ts";
import { elementsWantedBy } from "../../../filters/page/wanted-elements.ts";
import { planOf } from "../../rdf/compile.ts";
import { describeRows, openPlainly, openQuickly } from "../../support/plain-path.ts";
import { RUNS, SEED, soup } from "../../support/tag-soup.ts";

const filterOf = async (body) =>
  (await planOf(`<task id="t"><filter id="f" in="https://site.example/">${body}</filter></task>`)).filters[0];
const pageOf = (markup) => ({ url: "https://site.example/", contentType: "", bytes: Buffer.from(markup) });

const compound = fc.constantFrom(
  ..."p a b li h1 div span td form title script img svg path x-é body .w .w b.w div.v .中 #é [a] [A*=X] [type=HIDDEN] p[a!='1']".split(
    " ",
  ),
);
const selector = fc.oneof(
  { arbitrary: compound, weight: 6 },
  {
    arbitrary: fc.tuple(compound, fc.constantFrom(" ", " > ", ", "), compound).map((parts) => parts.join("")),
    weight: 6,
  },
  fc.constantFrom("p + p", "li:first-child", "b:last", "div:has(a)", "p:contains(x)", "> b", "~ p", ":not(p + *)", "*"),
);
const marker = fc.constantFrom("&lt;p(*)>", "&lt;/", ">", "中", "à", "文(*)x", "&#10;", "&lt;b");
const steps = fc.oneof(
  { arbitrary: fc.tuple(selector, fc.constantFrom("", "", "@class")).map((css) => `css="${css.join("")}"`), weight: 8 },
  { arbitrary: fc.tuple(marker, marker).map(([start, end]) => `start="${start}" end="${end}"`), weight: 3 },
  fc.constantFrom('xpath="../*"', 'css="p" start="中"', 'css="@class"'),
);
const options = fc.constantFrom(
  "",
  'all="true"',
  'join="|"',
  'type="html"',
  'type="raw" all="true"',
  'type="url"',
  'remove="b"',
);
const rule = fc
  .tuple(
    fc.oneof(
      fc.constant(""),
      selector.map((css) => `<rows css="${css}"/>`),
    ),
    fc.constantFrom("", "", '<page css="li"/>'),
    fc.array(fc.tuple(steps, options), { minLength: 1, maxLength: 3 }),
  )
  .map(([rows, page, keys]) => page + rows + keys.map((key, at) => `<key id="k${at}" ${key.join(" ")}/>`).join(""));

test("a rule takes from the undecoded, pruned page what it takes from the whole one", async () => {
  const filters = await Promise.all(fc.sample(rule, { seed: SEED, numRuns: Math.min(RUNS / 20, 3000) }).map(filterOf));
  expect(filters.filter((filter) => elementsWantedBy([filter])).length).toBeGreaterThan(filters.length / 3);
  const agrees = (markup, padding, at) => {
    const [page, filter] = [pageOf(markup + padding + markup), filters[at % filters.length]];
    expect(describeRows(filter, openQuickly(page, filter))).toBe(describeRows(filter, openPlainly(page)));
  };
  const padding = fc.constantFrom("", "", "", "é".repeat(1100));
  fc.assert(fc.property(soup, padding, fc.noBias(fc.nat()), agrees), { seed: SEED, numRuns: RUNS / 2 });
});

test("only what is wanted is built, with its ancestors", async () => {
  const filter = await filterOf('<key id="k" css="div .w"/>');
  const { piece } = openQuickly(pageOf("<body><ul><li>a</li></ul><div><i>b</i><p class=w>c<b>d</b></p></div>"), filter);
  const names = (anchor) => selectCss("body *", anchor.node, false).map(({ name }) => name);
  expect(names(piece.anchorFor("div .w"))).toEqual(["div", "p", "b"]);
  expect(names(piece.anchorFor("li"))).toEqual(["ul", "li", "div", "i", "p", "b"]);
});

test.each([
  ["a class that a second body tag adds", '<key id="k" css=".w"/>', "<body><p>a</p><body class=w>b"],
  ["an element that is reopened", '<key id="k" css="b" all="true"/>', "<p><b>a</p><span>b</span>"],
  ["a form that ends before its content", '<key id="k" css="form"/>', "<form><div>a</form><i>b</i></div>c"],
  ["a byte order mark", '<key id="k" end="b" type="raw"/>', "\ufeffab"],
  ["wide space after the page", '<key id="k" css="p" type="raw"/>', "<p>a</body>\u3000</html>\u3000"],
  ["a token longer than a window", '<key id="k" css="p"/>', `<script>${"<p>中".repeat(60_000)}</script><p>a`],
])("agrees on %s", async (_, body, markup) => {
  const [page, filter] = [pageOf(markup), await filterOf(body)];
  expect(describeRows(filter, openQuickly(page, filter))).toBe(describeRows(filter, openPlainly(page)));
});
