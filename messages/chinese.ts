import catalogue from "./catalogue.json" with { type: "json" };
import { LineReader } from "./line-reader.ts";
import { type Template, templateOf } from "./template.ts";

/** A diagnostic quotes its line of the rule so. */
const SOURCE_LINE = /^\d+ \| /;

const words = new Map<string, string>();
const templates: Template[] = [];
const entries = Object.values<(string | null)[]>(catalogue).filter((entry): entry is [string, string] => !!entry[1]);
for (const [english, chinese] of entries) {
  if (/^[\w-]+$/.test(english)) words.set(english, chinese);
  else templates.push(templateOf(english, chinese));
}

// An explanation shows a message's cause and its cure apart.
for (const [english, chinese] of entries) {
  const [, cause, cure] = /^([^;]+ [^;]+); ([^;{]+ [^;{]+)$/.exec(english) ?? [];
  const [, ownCause, ownCure] = /^([^；]+)；([^；{]+)$/.exec(chinese) ?? [];
  if (cause && cure && ownCause && ownCure) templates.push(templateOf(cause, ownCause), templateOf(cure, ownCure));
}

export function toChinese(message: string): string {
  return message.replace(/\S(?:.*\S)?/g, (line) =>
    SOURCE_LINE.test(line) ? line : new LineReader(line, templates, words).translate(),
  );
}
