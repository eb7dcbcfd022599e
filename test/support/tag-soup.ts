import fc from "fast-check";

export const RUNS = Number(process.env.FUZZ_RUNS ?? 3000);
export const SEED = Number(process.env.FUZZ_SEED ?? 4);

const name = fc.constantFrom(
  ..."html head body title meta base script style noscript template textarea xmp iframe noembed noframes pre listing p div span a b i font nobr h1 ul li dd br hr img image input form button select option optgroup table caption colgroup col tbody tr td th svg math mi annotation-xml foreignObject desc path ruby rt marquee DIV Script x-y o:p x-é a中 h2 dt ol section em label link object g".split(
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
    " class=w",
    ' class="v w 中"',
    " CLASS='&#119;'",
    " id=é",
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
    "à\u3000",
    "\ufeff",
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
const loose = fc.oneof({ arbitrary: tag, weight: 3 }, { arbitrary: other, weight: 2 });
const joined = (part, maxLength) => fc.array(part, { maxLength, size: "max" }).map((parts) => parts.join(""));

const common = fc.constantFrom(..."div p a b b span li ul h1 dd button form svg table><tr><td".split(" "));
const nested = (depth) => {
  if (depth === 0) return fc.constantFrom("x", "中", " ", "<br>", "<img class=w>");
  const inner = nested(depth - 1);
  const element = fc
    .tuple(fc.oneof(common, common, common, name), fc.array(attribute, { maxLength: 1 }), joined(inner, 3), fc.nat(9))
    .map(([tagName, rest, content, luck]) => {
      const endTag = luck === 3 ? "" : `</${tagName.split(">")[0]}>`;
      return `<${tagName}${rest.join("")}>${content}${endTag}`;
    });
  return fc.oneof({ arbitrary: element, weight: 6 }, nested(0), loose);
};

const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 9 }, rare);
const within = (names, content) =>
  fc
    .tuple(fc.constantFrom(...names.split(" ")), fc.array(attribute, { maxLength: 1 }), content, fc.nat(14))
    .map(
      ([tagName, rest, inside, luck]) => `<${tagName}${rest.join("")}>${inside}${luck === 3 ? "" : `</${tagName}>`}`,
    );
const partsOf = (part) => joined(mostly(part, fc.oneof(fc.constantFrom("\n ", "<!--c-->"), loose)), 3);
const table = (depth) => {
  const inCell = fc.oneof(nested(2), within("pre", joined(other, 2)), depth > 0 ? table(depth - 1) : other);
  const row = within("tr", partsOf(within("td td th", joined(inCell, 2))));
  const columns = within("colgroup", partsOf(fc.constant("<col>")));
  return within("table", partsOf(fc.oneof(row, row, columns, within("tbody thead tfoot", partsOf(row)))));
};
const tables = joined(fc.oneof(table(1), within("a b p li pre", table(0)), loose), 3);

/** Tokens at random, or elements that are nested properly but for a slip here and there. */
export const soup = fc.oneof(joined(loose, 40), joined(nested(5), 3), tables);
