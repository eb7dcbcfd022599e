import fc from "fast-check";
import { parse, serialize } from "parse5";
import { adapter } from "parse5-htmlparser2-tree-adapter";
import { expect, test } from "vitest";
import { parseQuickly } from "../../../filters/html/fast-path.ts";
import { parseHtml } from "../../../filters/html/parse.ts";
import { TreeBuilder } from "../../../filters/html/tree-builder.ts";
import { describeTree } from "../../support/describe-tree.ts";

const RUNS = Number(process.env.FUZZ_RUNS ?? 3000);
const name = fc.constantFrom(
  ..."html head body title meta base script style noscript template textarea xmp iframe noembed noframes pre listing p div span a b i font nobr h1 ul li dd br hr img image input form button select option optgroup table caption colgroup col tbody tr td th svg math mi annotation-xml foreignObject desc path ruby rt marquee DIV Script x-y o:p".split(
    " ",
  ),
);
const attribute = fc.constantFrom(
  ...[
    " a",
    " a=1",
    ' A="x>y"',
    " b='\"'",
    " c = d",
    ' href="?a=1&copy=2&amp;b&lt"',
    " type=hidden",
    " color=red",
    ' encoding="text/html"',
    " xlink:href=x",
    ' viewbox="0"',
  ],
  ...["/", " /", " =x", ' "q', " d=e/", " e=", ' f="1"g=2', '\r\nh="\r\n"', " __proto__=1", " <i"],
);
const tag = fc
  .tuple(fc.constantFrom("<", "<", "</"), name, fc.array(attribute, { maxLength: 2 }))
  .map(([open, tagName, rest]) => `${open}${tagName}${rest.join("")}>`);
const other = fc.constantFrom(
  ...[
    "x",
    "中 文",
    " ",
    "\n",
    "\r\n",
    "\r",
    "\f",
    " a b ",
    "&amp;",
    "&nbsp",
    "&#10;",
    "&#32;y",
    "&#13;",
    "&notit;",
    "&#0;",
    "&",
    "<",
    "< ",
    "<1",
    ">",
    "\ud83d",
  ],
  ...[
    "<!--c-->",
    "<!-->",
    "<!--->",
    "<!--a--!>",
    "<!---!>-->",
    "<!--",
    "-->",
    "<!-- <!-- -->",
    "<?pi?>",
    "<!x>",
    "</>",
    "</ x>",
    "<![CDATA[d]]>",
    "</script",
    "</title ",
  ],
  ...["<!DOCTYPE html>", '<!doctype html public "-//W3C//DTD HTML 3.2//EN">', "<!doctype>"],
);
const soup = fc
  .array(fc.oneof({ arbitrary: tag, weight: 3 }, { arbitrary: other, weight: 2 }), { maxLength: 40, size: "max" })
  .map((parts) => parts.join(""));

test("the fast path builds the tree that parse5's tokenizer does, offsets included", () => {
  let taken = 0;
  const agrees = (source, context) => {
    const fast = parseQuickly(source, context);
    if (!fast) return;
    taken++;
    expect(describeTree(fast)).toBe(describeTree(new TreeBuilder(source, context).readPlainly()));
  };
  fc.assert(fc.property(soup, fc.constantFrom(undefined, undefined, "div", "table"), agrees), {
    seed: 4,
    numRuns: RUNS,
  });
  expect(taken).toBeGreaterThan(RUNS * 0.6);
});

test("the tree is the one that parse5 gives by itself", () => {
  const treeAdapter = {
    ...adapter,
    getAttrList: ({ attribs }) => Object.entries(attribs).map(([name, value]) => ({ name, value })),
  };
  const agrees = (source) =>
    void expect(serialize(parseHtml(source).root, { treeAdapter })).toBe(serialize(parse(source)));
  fc.assert(fc.property(soup, agrees), { seed: 5, numRuns: RUNS / 2 });
});

test.each([
  ["a NUL character", "<p>a\0b"],
  ["a frameset", "<frameset> a b</frameset>"],
  ["plaintext", "<plaintext></p>"],
  ["CDATA in SVG", "<svg><![CDATA[a>b]]></svg>"],
  ["an unfinished comment", "<p><!-- a--"],
])("falls back on %s", (_, source) => {
  expect(parseQuickly(source)).toBeUndefined();
  expect(serialize(parseHtml(source).root, { treeAdapter: adapter })).toBe(serialize(parse(source)));
});
