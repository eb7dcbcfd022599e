// Seeded changes to a parsed page. Each takes the product, the page's parts and a source of random numbers.
import { createHash } from "node:crypto";
import { Element } from "domhandler";
import { appendChild, removeElement, replaceElement } from "domutils";

export const hashOf = (text) => createHash("sha256").update(text).digest().readUInt32BE();

export function randomFrom(seed) {
  let count = 0;
  return () => hashOf(`${seed} ${count++}`) / 2 ** 32;
}

const TABLE_PARTS = /^(table|thead|tbody|tfoot|tr|td|th|caption|colgroup|col)$/;
const LIST_PARTS = /^(ul|ol|li|dl|dt|dd)$/;
const TAKES_NO_WRAPPER = /^(html|head|body|title|meta|link|script|style|option|source)$/;
const INLINE = /^(a|span|b|i|em|strong|time|font|small|img|abbr|cite|label)$/;

function wrap(element, name) {
  if ([TABLE_PARTS, LIST_PARTS, TAKES_NO_WRAPPER].some((kind) => kind.test(element.name))) {
    // These must stay in their parents, so the wrapper goes inside.
    if (!/^(td|th|li|dt|dd)$/.test(element.name)) return;
    const inner = new Element("div", { class: name });
    for (const child of [...element.children]) appendChild(inner, child);
    return appendChild(element, inner);
  }
  const wrapper = new Element(INLINE.test(element.name) ? "span" : "div", { class: name });
  replaceElement(element, wrapper);
  appendChild(wrapper, element);
}

/** Every class and id gets a name that has nothing of the old one. */
function classes({ descendantsOf }, { root }, random) {
  const salt = random();
  const isGenerated = random() < 0.5;
  const syllables = (number) =>
    number
      .toString(16)
      .replace(/./g, (digit) => "bacedifogukalemi".slice(parseInt(digit, 16)).padEnd(2, "n").slice(0, 2));
  const rename = (name) =>
    isGenerated ? `css-${hashOf(salt + name).toString(36)}` : syllables(hashOf(salt + name)).slice(0, 10);
  for (const { attribs } of descendantsOf(root))
    for (const name of ["class", "id"]) if (attribs[name]) attribs[name] = attribs[name].replace(/\S+/g, rename);
}

/** Around the list, around each row, and around some of the fields. */
function wrappers(_, { rows, fields }, random) {
  const chosen = fields.filter(() => random() < 0.7);
  for (const [at, elements] of chosen.entries())
    for (const element of new Set(elements))
      if (!rows.includes(element)) wrap(element, `field-box f${"abcdefghijklmnop"[at]}`);
  for (const parent of new Set(rows.map((row) => row.parent))) if (parent.name) wrap(parent, "list-box");
  if (random() < 0.7) for (const row of rows) wrap(row, "row-box");
}

/** Lists too, since few of the pages have a table. */
function divs({ descendantsOf }, { root }) {
  for (const element of descendantsOf(root)) {
    if (!TABLE_PARTS.test(element.name) && !LIST_PARTS.test(element.name)) continue;
    const role = { tr: "row", li: "row", td: "cell", th: "cell" }[element.name] ?? "grid";
    element.attribs.class = `${element.attribs.class ?? ""} ${role}`.trim();
    element.name = "div";
  }
}

/** Turns round the children of every element that holds a field, but not the inside of a field, which is its value. */
function order({ ancestorsOf }, { rows, fields }) {
  const [values, inRows] = [new Set(fields.filter((field) => !field.isAttribute).flat()), new Set(rows)];
  const line = (element) => [element, ...ancestorsOf(element)];
  const holders = new Set(fields.flat().flatMap((element) => ancestorsOf(element)));
  for (const holder of holders) {
    const isInRow = rows.length > 0 ? line(holder).some((each) => inRows.has(each)) : holder.name !== "html";
    if (!isInRow || line(holder).some((each) => values.has(each))) continue;
    for (const child of [...holder.children].reverse()) {
      removeElement(child);
      appendChild(holder, child);
    }
  }
}

export const REDESIGNS = {
  "renamed classes": [classes],
  "added wrappers": [wrappers],
  "table to div": [divs],
  "reordered fields": [order],
  "all four": [order, classes, wrappers, divs],
};

/** The same four for an API: members renamed, nested and reordered. It has no tables. */
export function redesignJson(rows, name, random) {
  const salt = random();
  const has = (part) => name === part || name === "all four";
  const named = (member) => (has("renamed classes") ? `m${hashOf(salt + member).toString(36)}` : member);
  const items = rows.map((row) => {
    const members = Object.entries(row).map(([member, value]) => [named(member), value]);
    const item = Object.fromEntries(has("reordered fields") ? members.reverse() : members);
    return has("added wrappers") ? { type: "item", attributes: item } : item;
  });
  const list = { [named("items")]: items, total: items.length };
  return JSON.stringify(has("added wrappers") ? { data: list } : list);
}
