import { type Byline, withValues } from "./byline.ts";
import { firstField, HAN, labelled, named, OUTLET } from "./credits.ts";
import type { Metadata } from "./metadata.ts";
import { closest, type Line, spaced, squash } from "./outline.ts";
import { siteNamesOf } from "./title.ts";

/** The texts of one place that may name the authors. */
type Candidate = string[];

const AUTHOR_LABEL = /(?:作\s?者|撰稿人?|撰文|执笔|记者|記者|(?<!\p{sc=Han})(?:文字?|图文|文[/、]图))\s?[:：|｜丨/／]/u;
const REPORTERS =
  /(?:[（(【][^（()）]{0,16}?|^.{0,12}?|[。”]\s?.{0,8}?)[记記]者[\s:：]*(\p{sc=Han}{1,4}(?:[\s、，,]+\p{sc=Han}{1,4}){0,7}?)\s?(?:[）)】]|报道|報導|$|(?=摄影|文\/))/u;
const DATELINE_NAMES = /[电讯]\s?[（(]((?:\p{sc=Han}{2,3}[\s、]*){1,5})[）)]/u;
const POSTER = /^(?!最[新后])(.{2,24}?)\s(?:发表)?于\s?\d{4}-/;
const SIGNATURE = /[。”！？]\s?[（(]((?:\p{sc=Han}{2,3}[\s、]+)*\p{sc=Han}{2,3})[）)]$/u;
const PERSON = /^\p{sc=Han}{2,4}(?:[\s、，,]+\p{sc=Han}{2,4})*$|^\p{Lu}\p{Ll}+ \p{Lu}/u;
const NOBODY =
  /^(?:admin\w*|administrator|unknown|anonymous|null|none|佚名|未知|不详|匿名|暂无|无|管理员|本站|原创|本站原创|(?:no )?authors?|staff|by)$/i;
const BY =
  /^(?:(?:written|posted|words|story|text|analysis|opinion|review|reporting|published|geschrieben|ein \p{L}+) )?(?:by|von|par|por|author|autor(?:in)?)\b\s?:?\s*/iu;
const ROLE =
  /\b(?:editor|writer|reporter|correspondent|contributor|columnist|staff|news|business|times|redakteur(?:in)?|ph\.?d|m\.?d)\b/i;

const BY_WITHIN = /(?<!photos? |image |\w+ed )\b(?:by|von) (\p{Lu}.*)/u;
/** What follows the names: a separator, a place or a date. */
const NAMES_END =
  /\n|\s[-–—/]\s|(?<=\p{L}{5})\.\s|[|•·(@]|\s(?:on|in|for|at|am|für|updated|published|posted|publiziert|veröffentlicht)\b|,?\s(?:(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\p{L}*\.? \d+(?:st|nd|rd|th)?(?!\d| \p{L})|\d)/iu;
const AUTHOR_ELEMENT =
  /\b(?:authors?|autor|byline|writer|authorname)\b(?! (?:bio|image|avatar|title|role|desc|date|time|twitter|social|label))/;
const AUTHOR_TAGS = "author article:author parsely-author sailthru.author dc.creator dcterms.creator byl".split(" ");

/** An article's authors, joined by semicolons. */
export function authorOf(metadata: Metadata, byline: Byline, isChinese: boolean): string | undefined {
  const declared = [
    metadata.linked("author"),
    metadata.tags("citation_author").map((name) => name.replace(/^(.*), (.*)$/, "$2 $1")),
    ...AUTHOR_TAGS.map((name) => metadata.tags(name)),
  ];
  const sites = siteNamesOf(metadata);
  const isNoSite = (name: string): boolean => !sites.includes(squash(name));
  // Chinese systems often put the site, its maker or the editor in the author tag, so the page's words come first.
  const isPerson = (text: string): boolean => PERSON.test(text) && !sites.some((site) => site.includes(text));
  const candidates: Candidate[] = isChinese
    ? [...chineseCredits(byline).map((text) => [text]), ...declared.map((texts) => texts.filter(isPerson))]
    : [...declared, ...latinCredits(byline).map((text) => [text])];
  const found = candidates.map((texts) => peopleIn(texts.filter(isNoSite)).filter(isNoSite).join("; ")).filter(Boolean);
  const [best] = found;
  // A personal site is named after its author.
  if (!best) return isChinese ? undefined : peopleIn(declared.flat()).find((name) => name.includes(" "));
  // Metadata may hold only an account's first name.
  return best.includes(" ") ? best : (found.find((names) => names.startsWith(`${best} `)) ?? best);
}

function chineseCredits({ head, headBoxes, opening, last, foot }: Byline): string[] {
  const lead = opening.slice(0, 4);
  const withoutPhotographers = (lines: Line[]): string[] =>
    lines.map(({ text }) => text).filter((text) => !/[摄攝][）)]?$/.test(text));
  const openings = (lines: Line[], pattern: RegExp): string[] =>
    withoutPhotographers(lines).flatMap((text) => pattern.exec(text.slice(0, 120))?.[1] ?? []);
  const endings = (pattern: RegExp): string[] =>
    withoutPhotographers(last).flatMap((text) => pattern.exec(text.slice(-80))?.[1] ?? []);
  return [
    ...labelled(head, AUTHOR_LABEL),
    ...openings([...lead, ...head], REPORTERS),
    ...openings(lead, DATELINE_NAMES),
    ...openings(head, POSTER),
    ...labelled(foot, AUTHOR_LABEL),
    ...endings(REPORTERS),
    ...endings(SIGNATURE),
    ...named(headBoxes, AUTHOR_ELEMENT),
  ];
}

function latinCredits({ head, headBoxes, footBoxes }: Byline): string[] {
  return [
    ...withValues(head).filter((text) => BY.test(text) && /^\p{Lu}/u.test(text.replace(BY, ""))),
    ...named(headBoxes, AUTHOR_ELEMENT),
    ...head.filter(({ size }) => size < 100).flatMap((line) => BY_WITHIN.exec(spaced(line))?.[1] ?? []),
    ...named(
      footBoxes.filter((box) => !closest(box, 4, ({ name }) => name === "aside")),
      AUTHOR_ELEMENT,
    ),
  ];
}

function peopleIn(texts: Candidate): string[] {
  return [...new Set(texts.flatMap(namesIn))].filter((name) => !NOBODY.test(name) && !OUTLET.test(name));
}

function chineseNames(text: string): string[] {
  return (
    text
      .replace(/[（(].*|\p{sc=Han}{0,8}(?:[记記]者|通讯员|实习生)/gu, " ")
      // A name of two characters is often padded to the width of three.
      .replace(/(?<=^|\s)(\p{sc=Han}) (\p{sc=Han})(?=\s|$)/gu, "$1$2")
      .split(/[\s、，,;；/]+/)
      .filter((name) => name.length >= 2 && name.length <= 14 && !/[:：]|^\d+$|^(?:报道|摄影|整理)$/.test(name))
  );
}

/** "By Ann Lee and Bo Chan, Staff Writers | May 3" gives the two names. */
function namesIn(written: string): string[] {
  if (/https?:|^www\./.test(written)) return [];
  if (HAN.test(written)) return chineseNames(firstField(written.replace(AUTHOR_LABEL, "")));
  const [credit = ""] = written.trim().replace(BY, "").split(NAMES_END, 1);
  const parts = credit.split(/\s*(?:[,;&]|\s(?:and|und)\s)\s*/i).map((part) => part.trim());
  // After a comma, a single word is an employer or a degree.
  return parts.filter(
    (name, i) =>
      /^\p{L}[^:\d]*\d*$/u.test(name) &&
      name.split(" ").length <= 5 &&
      (i === 0 || (name.includes(" ") && !ROLE.test(name))),
  );
}
