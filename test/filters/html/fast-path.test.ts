import fc from "fast-check";
import { parse, serialize } from "parse5";
import { adapter } from "parse5-htmlparser2-tree-adapter";
import { expect, test } from "vitest";
import { parseQuickly } from "../../../filters/html/fast-path.ts";
import { parseHtml } from "../../../filters/html/parse.ts";
import { Utf8Text, WINDOW_BYTES } from "../../../filters/html/source-text.ts";
import { Scanner } from "../../../filters/html/scanner.ts";
import { TreeBuilder } from "../../../filters/html/tree-builder.ts";
import { describeTree } from "../../support/describe-tree.ts";
import { RUNS, SEED, soup } from "../../support/tag-soup.ts";

test("the fast path builds the tree that parse5's tokenizer does, offsets included", () => {
  let taken = 0;
  const agrees = (source, context) => {
    const fast = parseQuickly(source, context);
    if (!fast) return;
    taken++;
    expect(describeTree(fast)).toBe(describeTree(new TreeBuilder(source, context).readPlainly()));
  };
  fc.assert(fc.property(soup, fc.constantFrom(undefined, undefined, "div", "table"), agrees), {
    seed: SEED,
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

test("bytes give the tokens that text does, wherever the edge of a window falls", () => {
  const tokensOf = (source) => {
    const tokens = [];
    for (const scanner = new Scanner(source); scanner.next();) {
      const { kind, name, text } = scanner;
      tokens.push(kind, text.slice(-1000), text.length, kind === "start" && name + scanner.inner, scanner.isCutOff);
      if (kind !== "start" || !/^(script|title)$/.test(name)) continue;
      scanner.nextRawText();
      tokens.push(scanner.text);
    }
    return tokens;
  };
  const agrees = (markup, edge) => {
    const bytes = Buffer.from(`<i ${"a='".padEnd(WINDOW_BYTES - 5 - (edge % (markup.length + 1)))}'>${markup}`);
    expect(tokensOf(new Utf8Text(bytes))).toEqual(tokensOf(bytes.toString()));
  };
  fc.assert(fc.property(soup, fc.nat(), agrees), { seed: SEED, numRuns: RUNS / 5 });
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
