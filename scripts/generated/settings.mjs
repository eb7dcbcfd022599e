// The page of settings, from the elements of rdf/schema.ts.

const INTRODUCTION = `# Settings of a rule file

This page lists every element of a rule file with its settings. [The rule language](rules.md) explains how they work
together.

You can write a setting as an attribute or as a child element, in any letter case. Every setting may contain
\`\${param.name}\` and \`\${env.NAME}\`. A setting whose value is called a template may also contain \`\${now}\` and, where
a row exists, \`\${filter.key}\`. Values are trimmed, unless the table says that spaces count.

An XML editor can complete and check a rule file that names the schema, [sluicebox.xsd](../../sluicebox.xsd). The schema
knows the names in lower case only. \`sluice check\` goes further, and also checks references and selectors.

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

export function settingsPage(elements, aliases) {
  return [INTRODUCTION, ...[...elements].map(([name, element]) => sectionOf(name, element, aliases))].join("\n\n");
}
