import { DOMParser } from "linkedom";
import { expect, test, vi } from "vitest";
import { parseHtml } from "../../../filters/html/parse.ts";
import { viewsOf } from "../../../filters/keys/dom-view.ts";
import { xpath } from "../../../filters/keys/xpath-paths.ts";
import { loadPackage } from "../../../filters/keys/xpath-seam.ts";

const tree = parseHtml("<dl><dt>a<dd>1<dt>b<dd><b>2</b></dl>");
const evaluate = (expression, node = viewsOf(tree).get(tree.root)) =>
  loadPackage().parse(expression).evaluate({ node, isHtml: true });
const PATHS = ["//dd", "//dt[2]/following-sibling::*[1]", "//b/preceding::*[2]", "//dd[. = 2] | //dt[last()]/.."];
const results = () =>
  PATHS.map((path) =>
    evaluate(path)
      .nodes.map(({ order }) => order)
      .sort(),
  );

// Both are taken before anything is replaced.
const original = { ...loadPackage().XNodeSet.prototype, ...loadPackage().PathExpr };
const expected = results();

test("the package has what the seam replaces and calls", () => {
  const arities = { add: 1, stringForContainerNode: 1, applyLocationPath: 3, applyStep: 3, predicateMatches: 2 };
  expect(Object.fromEntries(Object.keys(arities).map((name) => [name, original[name]?.length]))).toEqual(arities);
  expect(Object.keys(new (loadPackage().XNodeSet)()).sort()).toEqual(["nodes", "size", "tree"]);
  const [step] = loadPackage().parse("following::a[last()]").expression.expression.locationPath.steps;
  expect([loadPackage().Step.STEPNAMES[step.axis], String(step.predicates[0])]).toEqual(["following", "last()"]);
});

test("the package calls each replacement, and gives what it gave without them", () => {
  const { XNodeSet, PathExpr } = xpath();
  const spies = [
    vi.spyOn(XNodeSet.prototype, "add"),
    vi.spyOn(XNodeSet.prototype, "stringForContainerNode"),
    vi.spyOn(PathExpr, "applyLocationPath"),
  ];
  expect(results()).toEqual(expected);
  expect(expected.map(({ length }) => length)).toEqual([2, 1, 1, 2]);
  for (const spy of spies) expect(spy).toHaveBeenCalled();
});

test("the package still works on another DOM", () => {
  xpath();
  const document = new DOMParser().parseFromString("<a><b>x</b><b>y</b></a>", "text/xml");
  expect(evaluate("string(b[2])", document.documentElement).stringValue()).toBe("y");
});
