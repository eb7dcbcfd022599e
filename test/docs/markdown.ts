import { readFileSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../support/workspace.ts";

const FENCED = /^(`{3,})(\w*)(.*)\n([^]*?)^\1$/gm;

export const readPage = (page) => readFileSync(path.join(ROOT, page), "utf8");

/** The fenced blocks of a page, each with the `name=value` settings that follow its language. */
export function blocksOf(markdown) {
  return Array.from(markdown.matchAll(FENCED), ({ 2: language, 3: settings, 4: text, index }) => ({
    ...Object.fromEntries(Array.from(settings.matchAll(/(\w+)=(\S+)/g), (match) => match.slice(1))),
    language,
    text,
    line: markdown.slice(0, index).split("\n").length,
  }));
}

export const proseOf = (markdown) => markdown.replace(FENCED, "");
