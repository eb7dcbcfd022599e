// The page of built-in classes, from the comment on each. A comment is Markdown whose links are relative to
// docs/reference/, followed by the tags `@example XML`, `@key NAME TEXT`, `@option NAME TEXT` and `@limit TEXT`.
import { readFileSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { paragraphs, table } from "./markdown.mjs";

const INTRODUCTION = `# Built-in classes

A class makes a filter's rows with code, so the filter needs no selectors. You name it with \`class="…"\`, and give it
options with \`<option name="…" value="…"/>\`. A key that a page does not give is null.

[Keys on a class filter](plugins.md#keys-on-a-class-filter) says how to convert, replace or add a key.
[\`sluice extract\`](commands.md#sluice-extract) runs most classes without a rule file. [Figures](../figures.md) gives
their accuracy, and [Plug-ins](plugins.md) explains how to write your own.`;

/** The text and the tags of each comment that stands on a default class and has an example, by the class's name. */
export function classComments(root) {
  const comments = globSync("filters/*/*.ts", { cwd: root }).flatMap((file) => {
    const source = readFileSync(path.join(root, file), "utf8");
    const [, comment] = /^\/\*\*\n((?: \*.*\n)+) \*\/\nexport default class /m.exec(source) ?? [];
    if (!comment) return [];
    const [text, ...tags] = comment.replace(/^ \* ?/gm, "").split(/^@/m);
    const tagged = (name) =>
      tags
        .filter((tag) => tag.startsWith(`${name} `))
        .map((tag) => tag.slice(name.length).trim().replace(/\n */g, " "));
    const pairs = (name) => tagged(name).map((tag) => /^(\S+) (.*)/.exec(tag).slice(1));
    const [example] = tagged("example");
    const [, name] = /class="(\w+)"/.exec(example);
    return [[name, { text, example, keys: pairs("key"), options: pairs("option"), limits: tagged("limit") }]];
  });
  return new Map(comments.sort(([a], [b]) => a.localeCompare(b, "en")));
}

function sectionOf([name, { text, example, keys, options, limits }]) {
  const [summary, ...details] = text.trim().split("\n\n");
  const named = (pairs) => pairs.map(([id, meaning]) => [`\`${id}\``, meaning]);
  return paragraphs(
    `## \`${name}\``,
    summary,
    `\`\`\`xml\n${example}\n\`\`\``,
    table(["Key", "Value"], named(keys)),
    table(["Option", "Meaning"], named(options)),
    ...details,
    limits.length > 0 && `Known limits:\n\n${limits.map((limit) => `- ${limit}`).join("\n")}`,
  );
}

export function classesPage(root) {
  const classes = [...classComments(root)];
  const links = classes.map(([name]) => `[\`${name}\`](#${name})`).join(", ");
  return paragraphs(INTRODUCTION, `The classes are ${links}.`, ...classes.map(sectionOf));
}
