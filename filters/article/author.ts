import type { Element } from "domhandler";
import { type Byline, withValues } from "./byline.ts";
import { firstField, HAN, labelled, named, namedBoxes, OUTLET, textOfBox } from "./credits.ts";
import type { Metadata } from "./metadata.ts";
import { closest } from "../outline/boxes.ts";
import { type LineBox, type Line, spaced, squash } from "../outline/lines.ts";
import { siteNamesOf } from "./title.ts";

/** The texts of one place that may name the authors. */
type Candidate = string[];

const AUTHOR_LABEL =
  /(?:作\s?者|撰稿人?|撰文|执笔|记者|記者|通讯员|[供投]稿人|(?<!\p{sc=Han})(?:文字?|图文|文[/、]图))\s?[:：|｜丨/／】]|(?<=^|\s)作者\s(?!\p{sc=Han}{2,4}[:：])/u;
/** 林晓/文, and WeChat's 原创 before a name. */
const MARKED_NAME = /(?<=^|\s)(\p{sc=Han}{2,3})\s?[/／]\s?文(?!\p{sc=Han})|^原创\s(\p{sc=Han}{2,4})\s/u;
const REPORTERS =
  /(?:[（(【][^（()）]{0,16}?|^.{0,12}?|\d\s\p{sc=Han}{0,8}?\s?|[。”]\s?.{0,8}?)[记記]者[\s:：]*(\p{sc=Han}{1,4}(?:[\s、，,]+\p{sc=Han}{1,4}){0,7}?)\s?(?:[）)】]|报道|報導|$|(?=摄影|文\/))/u;
const DATELINE_NAMES = /[电讯]\s?[（(]((?:\p{sc=Han}{2,3}[\s、]*){1,5})[）)]/u;
const POSTER = /^(?!最[新后])(.{2,24}?)\s(?:发[表布])?于\s?\d{4}-/;
const SIGNATURE = /(?:^|[。”！？])\s?[（(]((?:\p{sc=Han}{2,3}[\s、]+)*\p{sc=Han}{2,3})[）)]$/u;
const PERSON = /^\p{sc=Han}{2,4}(?:[\s、，,]+\p{sc=Han}{2,4})*$|^\p{Lu}\p{Ll}+ \p{Lu}/u;
const NOBODY =
  /^(?:admin\w*|administrator|unknown|anonymous|null|none|佚名|全文完|未完|记者|未知|不详|匿名|暂无|无|管理员|本站|原创|本站原创|(?:no )?authors?|staff|by|posted|published|mon|tue|wed|thu|fri|sat)$/i;
const BY =
  /^(?:(?:written|posted|submitted|contributed|reported|authored|words|story|text|analysis|opinion|review|reporting|published|geschrieben|ein \p{L}+) )?(?:by|von|par|por|av|af|oleh|authors?|autor(?:in|en|a|e)?)\b\s?:?\s*|^(?:te(?:x|ks)t[eo]?|words|auteur|verfasser(?:in)?|contributors?|reporter|penulis|yazar|автор|текст)\s?:\s*/iu;
const ROLE =
  /\b(?:editor|writer|reporter|correspondent|contributor|columnist|staff|news|business|times|daily|press|journal|magazine|tribune|herald|gazette|university|institute|redakteur(?:in)?|expert|analyst|director|manager|officer|president|founder|specialist|consultant|strategist|professor|engineer|producer|marketing|network|head of|ceo|ph\.?d|m\.?d)\b/i;
const BY_WITHIN =
  /(?<!(?:[Pp]hoto|[Ff]oto|[Ii]mage|[Pp]icture|[Ii]llustration|[Vv]ideo|[Ee]diting)\w* |\w+ed )\b(?:by|von|(?<=\d )(?:par|por|di|door)) (\p{Lu}.*)/u;
/** A credit below the text. A bare "by" there is more often about something else. */
const CLOSING_CREDIT =
  /^\(?(?:(?:reporting|written|posted|this (?:entry|post|article) was (?:posted|written))\b[^;]{0,60}?\bby|(?:author|autor(?:in)?)\s?:) ([^;)]+?)\.?(?:[;)]|$)/i;
const FULL_NAME =
  /^\p{Lu}[\p{L}'’.-]+(?:(?: (?:v[ao]n|de[lnr]?|d[aiu]|dos|l[ae]|al|bin)){0,2} \p{Lu}[\p{L}'’.-]*){1,2}$/u;
/** The label of someone who did not write the text. */
const CHECKER = /\b(?:review(?:ed|er)|edit(?:ed|or)|checked|verified|approved|photo\w*|illustrat\w+)\b/i;
const TITLE = /^(?:Dr|Prof)\.? /;
/** What stands where a name might, and is set like one. */
const NO_NAME =
  /\b(?:by|the|of|and|read|more|share|min(?:ute)?s?|views?|comments?|posts?|articles?|blog|home|table|contents?|updated?|published|reviewe[dr]|posted|checked|library|videos?|writer|editor|about|insights?|guides?|tips|news|subscribe|follow|sign|log|print|copy|link|listen|getty|images?|photo|key|january|february|march|june|july|august|september|october|november|december|\w+day)\b/i;
/** Its name may hold an "and". */
const ORGANISATION =
  /^(?:The )?(?:\p{Lu}\S+ )?(?:Cent(?:er|re)|Department|Office|Institute|Ministry|School) (?:for|of) /u;
const PROFILE = /\/(?:profiles?|people|staff|contributors?|journalists?|users?|members?|by)\/./;
const AUTHOR_PAGE = /about|team|author|@|^\/?$/;
const OPENING_DATE =
  /^(?:posted |published )?(?:on )?(?:\p{L}+day,? |(?:mon|tue|wed|thu|fri|sat|sun),? )?(?:\p{L}{3,9}\.? \d\d?\w{0,2}|\d\d?\.? \p{L}{3,9}),? \d{4}[\s,|•·–-]*/iu;
/** What follows the names: a separator, a place or a date. */
const NAMES_END =
  /\n|\s[-–—/]\s|(?<=\p{L}{5})\.\s|[|•·⋅@]|\((?!\p{Lu}\p{Ll}+\) \p{Lu}\p{Ll})|\s(?:at|à|um) \d|(?<=\S \S+)\s(?:in|for|at|für|from|view)(?!\p{L})|\s(?:on(?=.)|am|(?:last )?updated|published|posted|publiziert|veröffentlicht|follow|(?:mon|tues|wednes|thurs|fri|satur|sun)day,)(?!\p{L})|(?<=\p{L} \p{L}{2,20})\s(?:staff|senior|contributing|special to|associated press|cnn|bbc)\b|,?\s(?:(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\p{L}*\.? \d+(?:st|nd|rd|th)?(?!\d| \p{L})|\d)/iu;
const AUTHOR_ELEMENT =
  /\b(?:authors?|autor|byline|writer|authorname|contributor name)\b(?! (?:bio|image|avatar|title|role|desc|date|time|twitter|social|label))/;
const MAX_MARKED = 20;
const AUTHOR_TAGS =
  "author article:author og:article:author authors parsely-author sailthru.author dc.creator dcterms.creator byl".split(
    " ",
  );

/** An article's authors, joined by semicolons. */
export function authorOf(metadata: Metadata, byline: Byline, isChinese: boolean): string | undefined {
  const declared = [
    metadata.linked("author"),
    metadata.tags("citation_author").map((name) => name.replace(/^(.*), (.*)$/, "$2 $1")),
    ...AUTHOR_TAGS.map((name) => metadata.tags(name).map(inReadingOrder)),
    metadata.linked("creator"),
    /^written by/i.test(metadata.tags("twitter:label1")[0] ?? "") ? metadata.tags("twitter:data1") : [],
  ];
  const sites = siteNamesOf(metadata);
  const stems = metadata.siteNames.map((site) => squash(site.replace(/\.[a-z]{2,4}$/, "")));
  const isNoSite = (name: string): boolean => ![...sites, ...stems].includes(squash(name));
  // Chinese systems often put the site, its maker or the editor in the author tag, so the page's words come first.
  const isPerson = (text: string): boolean => PERSON.test(text) && !sites.some((site) => site.includes(text));
  const namesOf = (texts: Candidate): string => peopleIn(texts.filter(isNoSite)).filter(isNoSite).join("; ");
  const candidates: Candidate[] = isChinese
    ? [...chineseCredits(byline).map((text) => [text]), ...declared.map((texts) => texts.filter(isPerson))]
    : [...declared, ...latinCredits(byline), ...bareNames(byline)];
  const found = candidates.map(namesOf).filter(Boolean);
  const [best] = found;
  if (isChinese && !best) return undefined;
  // A personal site is named after its author, and an outlet may sign for its staff.
  if (!best)
    return (
      peopleIn(declared.flat()).find((name) => name.includes(" ")) ??
      peopleIn([...signedLines(byline.head), ...metadata.linked("author")])[0]
    );
  // Metadata may name the account that uploaded the text, which the page then shows nowhere.
  const signed = isChinese
    ? undefined
    : signedLines(byline.head.slice(0, 4))
        .map((text) => namesOf([text]))
        .find((names) => FULL_NAME.test(names.split(";", 1)[0] ?? ""));
  const surname = squash(best.split(";", 1)[0]?.split(" ").at(-1) ?? "");
  if (signed && ![...byline.head, ...byline.foot].some(({ text }) => squash(text).includes(surname))) return signed;
  // Metadata may hold only the first of the authors, or an account's first name or login.
  const isFuller = (names: string): boolean =>
    best.includes(" ")
      ? names.replace(TITLE, "").startsWith(`${best}; `) &&
        names.split("; ").every((name) => FULL_NAME.test(name.replace(TITLE, "")) && !NO_NAME.test(name))
      : names.startsWith(`${best} `) || (/\w[._]\w/.test(best) && FULL_NAME.test(names));
  return (isChinese ? undefined : found.find(isFuller)) ?? best;
}

/** "Lee, Ann" and a feed's "ann@example.org (Ann Lee)" both give "Ann Lee". */
function inReadingOrder(name: string): string {
  return name.replace(/^(\p{Lu}\p{Ll}+), (\p{Lu}\p{Ll}+(?: \p{Lu}\.)?)$/u, "$2 $1").replace(/^\S+@\S+ \((.+)\)$/, "$1");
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
    ...head.flatMap(({ text }) => MARKED_NAME.exec(text)?.slice(1).find(Boolean) ?? []),
    ...openings(head, POSTER),
    ...labelled(foot, AUTHOR_LABEL),
    ...endings(REPORTERS),
    ...endings(SIGNATURE),
    ...named(headBoxes, AUTHOR_ELEMENT),
  ];
}

const signedLines = (lines: Line[]): string[] =>
  withValues(lines).filter(
    (text) => (BY.test(text) && /^\p{Lu}/u.test(text.replace(BY, ""))) || /^by [\w.-]+$/i.test(text),
  );

/** Elements that are called "author" also hold labels, dates and topics. */
const looksLikeName = ([text = ""]: Candidate): boolean => {
  const [name = ""] = namesIn(text);
  return (
    HAN.test(name) ||
    !(/^\p{Lu}\S*(?: \p{Ll}+)* \p{Ll}{4,}$/u.test(name) || (NO_NAME.test(name) && !/^the /i.test(name)))
  );
};

/** Full names without a label or a class: beside the date or a portrait below the headline, or in bold at either end of the text. */
function bareNames({ head, opening, last }: Byline): Candidate[] {
  const isName = (text: string): boolean => FULL_NAME.test(text) && /\p{Ll}/u.test(text) && !NO_NAME.test(text);
  const isDated = ({ index }: Line): boolean =>
    head.some((near) => Math.abs(near.index - index) <= 1 && near.size < 80 && /\b20\d\d\b/.test(near.text));
  const hasPortrait = ({ inner }: Line): boolean =>
    !!closest(inner, ({ images, size }) => images === 1 && size < 100, 3);
  const isTopic = ({ inner }: Line): boolean =>
    !!closest(
      inner,
      ({ tag, node, hint }) => {
        const { href = "", class: names = "" } = tag ? (node as Element).attribs : {};
        return (
          hint === "clutter" ||
          /^h[12]$/.test(tag) ||
          /categor|\btags?\b|topic|section|badge|label|kicker/i.test(href + names) ||
          (tag === "a" && !AUTHOR_PAGE.test(href))
        );
      },
      3,
    );
  const credits = head
    .slice(0, 8)
    .filter((line) => line.size < 80 && !isTopic(line) && (isDated(line) || hasPortrait(line)));
  const signature = [...opening.slice(0, 3), ...last.slice(0, 1)].filter(
    (line) => !isTopic(line) && /^(?:b|strong|em|i)$/.test(line.inner.tag),
  );
  return [...credits, ...signature].map(({ text }) => text.split(/\s?[|•·⋅/]\s?/).filter(isName));
}

function latinCredits({ head, headBoxes, foot, footBoxes }: Byline): Candidate[] {
  const each = (texts: string[]): Candidate[] => texts.map((text) => [text]);
  const marked = namedBoxes(headBoxes, AUTHOR_ELEMENT);
  const profiles = headBoxes.filter((box) => isProfile(box) && FULL_NAME.test(textOfBox(box)));
  const below = footBoxes.filter((box) => !closest(box, ({ tag }) => tag === "aside", 3));
  return [
    ...each(signedLines(head)),
    ...marked
      .slice(0, MAX_MARKED)
      .map((box) => withCoauthors(box, marked, head))
      .filter(looksLikeName),
    ...each(head.filter(({ size }) => size < 100).flatMap((line) => BY_WITHIN.exec(spaced(line))?.[1] ?? [])),
    ...profiles.slice(0, 1).map((box) => withCoauthors(box, profiles, head)),
    ...each(foot.flatMap(({ text }) => CLOSING_CREDIT.exec(text)?.[1] ?? []).filter((text) => /^\p{Lu}/u.test(text))),
    ...each(named(below, AUTHOR_ELEMENT)).filter(looksLikeName),
  ];
}

const isProfile = ({ tag, node }: LineBox): boolean =>
  tag === "address" || PROFILE.test((node as Element).attribs.href ?? "");

/** The text of an element, and the full names in those close after it that are marked up alike and are not its checkers'. */
function withCoauthors(first: LineBox, boxes: LineBox[], lines: Line[]): Candidate {
  const isChecker = (box: LineBox): boolean => {
    const between = lines
      .filter(({ index }) => index >= first.first && index <= box.first)
      .map(spaced)
      .join(" ");
    return CHECKER.test(between.slice(0, Math.max(0, between.lastIndexOf(textOfBox(box)))).slice(-25));
  };
  const shapeOf = ({ tag, node }: LineBox): string => `${tag} ${(node as Element).attribs.class}`;
  const isAlike = (box: LineBox): boolean =>
    box.index > first.index && box.first - first.first <= 4 && shapeOf(box) === shapeOf(first);
  return [
    textOfBox(first),
    ...boxes
      .filter((box) => isAlike(box) && !isChecker(box))
      .map(textOfBox)
      .filter((text) => FULL_NAME.test(text) && !ROLE.test(text)),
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
      .filter((name) => name.length >= 2 && name.length <= 14 && !/[:：]|^\d+$|报道$|^(?:摄影|整理)$/.test(name))
  );
}

/** "By Ann Lee and Bo Chan, Staff Writers | May 3" gives the two names. */
function namesIn(written: string): string[] {
  if (/https?:|^www\./.test(written)) return [];
  if (HAN.test(written)) return chineseNames(firstField(written.replace(AUTHOR_LABEL, "")));
  const [credit = ""] = written.trim().replace(OPENING_DATE, "").replace(BY, "").replace(BY, "").split(NAMES_END, 1);
  if (ORGANISATION.test(credit) && !/[,;]/.test(credit) && credit.split(" ").length <= 8) return [credit.trim()];
  const parts = credit.split(/\s*(?:[,;&]|\s(?:and|und)\s)\s*/i).map((part) => part.trim());
  // After a comma, a single word is an employer or a degree.
  // What follows a role is the rest of that role, or an employer.
  const role = credit.includes(";") ? -1 : parts.findIndex((part, i) => i > 0 && ROLE.test(part));
  return parts
    .slice(0, role < 0 ? undefined : role)
    .filter(
      (name, i) =>
        /^\p{L}[^:\d]*\d*$/u.test(name) &&
        name.split(" ").length <= 5 &&
        (i === 0 || ((name.includes(" ") || (!credit.includes(",") && !parts[0]?.includes(" "))) && !ROLE.test(name))),
    );
}
