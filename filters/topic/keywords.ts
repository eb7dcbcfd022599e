import type { ParentNode } from "domhandler";
import { type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { ownKeywords, tellingWords } from "../article/keywords.ts";
import { Metadata } from "../article/metadata.ts";
import { closest } from "../outline/boxes.ts";
import { type Line, type Outline, outlineOf } from "../outline/lines.ts";
import { isChinese } from "../article/read-page.ts";
import { declaredTitle } from "../article/title.ts";

/** The parts of a forum post that are not what its author wrote in it. */
const POST_FRAME =
  /(?:^|[\s_-])(?:sign?|signature|quote|(?:user|author|poster|post)[-_]?(?:info|profile))(?:$|[\s_-])/i;

/**
 * Gives a row for each keyword of an article or a forum thread, in Chinese or English. `sluice keywords draw` does the
 * same.
 *
 * The keywords are the page's eight most telling words, and those of its declared keywords that its text uses. In a
 * thread, all the posts on the page count, without quotations, signatures and lines that recur. The class reads no
 * further pages, so name each page of a long thread.
 * @example <filter id="word" in="list.url" class="keywords"/>
 * @key keyword One keyword.
 */
export default class Keywords extends FilterThread {
  static override keys = ["keyword"];
  static override types = { keyword: "text" } as const;

  run(input: FilterInput): Row[] {
    const outline = outlineOf(input.$.root()[0] as ParentNode);
    const metadata = new Metadata(outline.declarations);
    const text = writtenLines(outline).join("\n");
    const title = subjectOf(outline, declaredTitle(metadata) ?? "");
    const said = `${title}\n${text}`.toLowerCase();
    // A forum often declares the same keywords on every page, whatever the thread is about.
    const own = ownKeywords(metadata, []).filter((word) => said.includes(word.toLowerCase()));
    const words = new Map<string, string>();
    for (const word of [...own, ...tellingWords(title, text, isChinese(said))])
      if (!words.has(word.toLowerCase())) words.set(word.toLowerCase(), word);
    return [...words.values()].map((keyword) => ({ keyword }));
  }
}

/** The heading that the title repeats, else the title without the site's name. */
function subjectOf({ lines }: Outline, title: string): string {
  const headings = lines.filter(({ block }) => /^h[12]$/.test(block.tag)).map(({ text }) => text);
  const repeated = headings.filter((heading) => title.includes(heading));
  const candidates = repeated.length > 0 ? repeated : title.split(/\s[-–—•·»]\s|[|｜_]/);
  return candidates.toSorted((a, b) => b.length - a.length)[0] ?? headings[0] ?? "";
}

/** The running text. A line that recurs but for its numbers is a signature, a by-line or a button. */
function writtenLines({ lines }: Outline): string[] {
  const shapeOf = ({ text }: Line): string => text.replace(/\d+/g, "0");
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(shapeOf(line), (counts.get(shapeOf(line)) ?? 0) + 1);
  const said = lines.filter((line) => line.prose > 0 && counts.get(shapeOf(line)) === 1 && !isFrame(line));
  const prose = said.filter((line) => line.prose * 2 >= line.size - line.linkSize && !isAside(line));
  return (prose.length > 0 ? prose : said).map(({ text }) => text.replace(/https?:\/\/\S+/g, " "));
}

function isFrame({ inner }: Line): boolean {
  const found = closest(
    inner,
    ({ node, hint }) => {
      const names = "attribs" in node ? `${node.attribs.class ?? ""} ${node.attribs.id ?? ""}` : "";
      return hint === "hidden" || POST_FRAME.test(names);
    },
    5,
  );
  return found !== undefined;
}

/** Only a small box is taken at its word, since a whole thread may stand in one called `topics` or `author`. */
function isAside({ inner }: Line): boolean {
  const found = closest(inner, ({ hint, prose }) => (hint === "clutter" || hint === "credits") && prose < 400, 5);
  return found !== undefined;
}
