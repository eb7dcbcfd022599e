// sluicebox.xsd, from the elements of rdf/schema.ts.

const indent = (lines) => lines.map((line) => `  ${line}`);
const escapeXml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function xs(name, attributes, ...children) {
  const written = Object.entries(attributes).map(([attribute, value]) => ` ${attribute}="${value}"`);
  const opening = `<xs:${name}${written.join("")}`;
  return children.length > 0 ? [`${opening}>`, ...indent(children.flat()), `</xs:${name}>`] : [`${opening}/>`];
}

const annotation = (doc) => [`<xs:annotation><xs:documentation>${escapeXml(doc)}</xs:documentation></xs:annotation>`];
const anyNumberOf = (...choices) => xs("choice", { minOccurs: 0, maxOccurs: "unbounded" }, ...choices);

/** The enumeration is for editors to offer. The pattern also lets through other letter cases, references and nothing. */
function choiceType(name, choices) {
  const anyCase = (word) => word.replace(/./g, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
  const tokens = (...facets) => xs("simpleType", {}, xs("restriction", { base: "xs:token" }, ...facets));
  const offered = tokens(...choices.map((value) => xs("enumeration", { value })));
  const tolerated = tokens(xs("pattern", { value: `(${choices.map(anyCase).join("|")}|.*$\\{.*)?` }));
  return xs("simpleType", { name }, xs("union", {}, offered, tolerated));
}

export function xsdOf(elements, aliases) {
  const choiceTypes = new Map();
  const typeOf = (name, { choices }) => {
    if (!choices) return "xs:string";
    const typeName = choices.includes("true") ? "flag" : `${name}-choice`;
    choiceTypes.set(typeName, choiceType(typeName, choices));
    return typeName;
  };
  const childrenOf = ({ children }) =>
    Object.entries(children).flatMap(([name, { doc, wrapper }]) => {
      const child = xs("element", { name, type: name }, annotation(doc));
      const wrapped = xs("complexType", {}, anyNumberOf(child, xs("element", { name: "include", type: "include" })));
      return wrapper ? [child, xs("element", { name: wrapper }, wrapped)] : [child];
    });
  const types = [...elements].map(([typeName, element]) => {
    const spellings = [...Object.keys(element.settings), ...Object.keys(aliases)].flatMap((name) => {
      const setting = element.settings[aliases[name] ?? name];
      return setting ? [[{ name, type: typeOf(name, setting) }, annotation(setting.doc)]] : [];
    });
    return xs(
      "complexType",
      element.content ? { name: typeName, mixed: true } : { name: typeName },
      // A name that is both a setting and an element, such as <proxy>, is read as the element.
      anyNumberOf(
        ...spellings.filter(([{ name }]) => !(name in element.children)).map((spelling) => xs("element", ...spelling)),
        ...childrenOf(element),
      ),
      ...spellings.map((spelling) => xs("attribute", ...spelling)),
    );
  });
  const roots = ["task", "tasks"].map((name) =>
    xs("element", { name, type: name }, annotation(elements.get(name).doc)),
  );
  // A fragment may hold whatever an element that takes <include> may. Where a name is both, it is the element.
  const takers = [...elements.values()].filter(({ children }) => children.include);
  const children = Object.assign({}, ...takers.map((taker) => taker.children));
  const settings = new Set(takers.flatMap((taker) => Object.keys(taker.settings)).filter((name) => !children[name]));
  const shared = [
    ...[...settings].map((name) => xs("element", { name, type: "xs:string" })),
    ...childrenOf({ children }),
  ];
  roots.push(xs("element", { name: "fragment" }, xs("complexType", {}, anyNumberOf(...shared))));
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<!-- Generated from rdf/schema.ts by scripts/generate.mjs. -->",
    ...xs("schema", { "xmlns:xs": "http://www.w3.org/2001/XMLSchema" }, ...roots, ...types, ...choiceTypes.values()),
    "",
  ].join("\n");
}
