// Writes sluicebox.xsd and docs/settings.md from rdf/schema.ts. Run it after changing the schema.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { format } from "prettier";

const ROOT = path.join(import.meta.dirname, "..");

async function loadSchema() {
  const entryPoints = [path.join(ROOT, "rdf/schema.ts")];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}

/** Every element by its name, each before its children. */
function elementsFrom(name, element, found = new Map()) {
  if (!found.has(name)) found.set(name, element);
  for (const [childName, child] of Object.entries(element.children)) elementsFrom(childName, child, found);
  return found;
}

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

function xsdOf(elements, aliases) {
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

const INTRODUCTION = `<!-- Generated from rdf/schema.ts by scripts/generate.mjs. -->

# Settings

Every element of a rule file and its settings. [The rule reference](rules.md) explains how they work together.

A setting is written as an attribute or as a child element, in any letter case. Any setting may hold \`\${param.name}\`
and \`\${env.NAME}\`. A template may also hold \`\${now}\` and, where a row exists, \`\${filter.key}\`. Values are trimmed
unless the table says that spaces count.

Editors complete and check a rule file that names the schema, [sluicebox.xsd](../sluicebox.xsd). The schema knows the
names in lower case only. \`sluice check\` goes further, and checks references and selectors too.

\`\`\`text
<task xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
      xsi:noNamespaceSchemaLocation="node_modules/sluicebox/sluicebox.xsd">
\`\`\``;

function sectionOf(name, element, aliases) {
  const rows = Object.entries(element.settings).map(([settingName, setting]) => {
    const names = [settingName, ...Object.keys(aliases).filter((alias) => aliases[alias] === settingName)];
    const value = [
      setting.choices?.map((choice) => `\`${choice}\``).join(" or ") ?? setting.kind,
      setting.required && "required",
      setting.repeats && "repeatable",
      setting.keepsSpaces && "spaces count",
    ];
    return `| \`${names.join("`, `")}\` | ${value.filter(Boolean).join("; ")} | ${setting.doc} |`;
  });
  const children = Object.entries(element.children).map(
    ([child, { single }]) => `[\`<${child}>\`](#${child})${single ? " (at most one)" : ""}`,
  );
  const sentences = [
    element.doc,
    element.wrapper && `A group of them may stand in \`<${element.wrapper}>\`.`,
    element.content && `Its own text gives \`${element.content}\`.`,
    children.length > 0 && `It may hold ${children.join(", ")}.`,
  ];
  const table = rows.length > 0 ? ["| Setting | Value | Meaning |", "|-|-|-|", ...rows] : [];
  return [`## \`<${name}>\``, "", sentences.filter(Boolean).join(" "), "", ...table].join("\n");
}

/** The content of each generated file, by its path from the root. */
export async function generate() {
  const { tasks, ALIASES } = await loadSchema();
  const elements = elementsFrom("tasks", tasks);
  const page = [INTRODUCTION, ...[...elements].map(([name, element]) => sectionOf(name, element, ALIASES))];
  return {
    "sluicebox.xsd": xsdOf(elements, ALIASES),
    "docs/settings.md": await format(page.join("\n\n"), { parser: "markdown", printWidth: 120 }),
  };
}

if (process.argv[1] === import.meta.filename) {
  for (const [file, content] of Object.entries(await generate())) writeFileSync(path.join(ROOT, file), content);
}
