import catalogue from "./catalogue.json" with { type: "json" };
import { LineReader } from "./line-reader.ts";
import { type Template, templateOf } from "./template.ts";

/** A diagnostic quotes its line of the rule so. */
const SOURCE_LINE = /^\d+ \| /;

const words = new Map<string, string>();
const templates: Template[] = [];
for (const [english, chinese] of Object.values<(string | null)[]>(catalogue)) {
  if (!english || !chinese) continue;
  if (/^[\w-]+$/.test(english)) words.set(english, chinese);
  else templates.push(templateOf(english, chinese));
}

export function toChinese(message: string): string {
  return message.replace(/\S(?:.*\S)?/g, (line) =>
    SOURCE_LINE.test(line) ? line : new LineReader(line, templates, words).translate(),
  );
}
