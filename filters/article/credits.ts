import type { Element } from "domhandler";
import { textOfNode } from "../html/text.ts";
import { type Byline, withValues } from "./byline.ts";
import { namesOf, wordsOfNames } from "./hints.ts";
import type { Metadata } from "./metadata.ts";
import { type Box, closest, type Line, spaced, squash } from "./outline.ts";
import { siteNamesOf } from "./title.ts";

const HAN = /\p{sc=Han}/u;
const LABELS =
  "(?:文章|信息|稿件|本文|内容|资料)?[来來]源|作者|(?:责任|責任)?[编編][辑輯]|责编|审核|校对|摄影|供稿|(?:发布|发表|更新|添加)(?:时间|日期|者|人|机构|单位|于)|时间|日期|浏览|点击|阅读|访问|人气|字号|字体|分享|打印|评论|收藏|举报";
/** Where the value of one field of a Chinese by-line ends. */
const FIELD_END = new RegExp(
  `(?:${LABELS})|(?<=^|\\s)\\p{sc=Han}{1,5}\\s?[:：/]|\\d{4}\\s?[-/.年]|\\d\\d-\\d\\d|\\d+\\s?(?:分钟|小时|天)前|[|｜丨【】[\\]，,。；]`,
  "u",
);
const SOURCE_LABEL =
  /(?<!图片|图|数据|资金|照片|视频|封面|素材)(?:[来來]\s?源于?|出处|稿源|转载?自|来自)\s?[:：|｜丨/]|^(?:本文)?(?:来源于?|转载?自)\s|(?<!(?:image|photo|picture) )\b(?:source|quelle)\s?:/i;
const AUTHOR_LABEL = /(?:作\s?者|撰稿人?|撰文|执笔|记者|記者|(?<!\p{sc=Han})(?:文字?|图文|文[/、]图))\s?[:：|｜丨/／]/u;
const REPORTERS =
  /(?:[（(【][^（()）]{0,16}?|^.{0,12}?|[。”]\s?.{0,8}?)[记記]者[\s:：]*(\p{sc=Han}{1,4}(?:[\s、，,]+\p{sc=Han}{1,4}){0,7}?)\s?(?:[）)】]|报道|報導|$|(?=摄影|文\/))/u;
const DATELINE_NAMES = /[电讯]\s?[（(]((?:\p{sc=Han}{2,3}[\s、]*){1,5})[）)]/u;
const POSTER = /^(?!最[新后])(.{2,24}?)\s(?:发表)?于\s?\d{4}-/;
const SIGNATURE = /[。”！？]\s?[（(]((?:\p{sc=Han}{2,3}[\s、]+)*\p{sc=Han}{2,3})[）)]$/u;
/** The endings of names of news outlets. */
const OUTLET = /^\p{sc=Han}{2,10}(?:[社网網报報台]|新闻|在线|客户端|财经|周刊|杂志|新媒体)$/u;
const NOBODY =
  /^(?:admin\w*|administrator|unknown|anonymous|null|none|佚名|未知|不详|匿名|暂无|无|管理员|本站|原创|本站原创|(?:no )?authors?|staff|by)$/i;
const BY =
  /^(?:(?:written|posted|words|story|text|reviewed|published|geschrieben|ein \p{L}+) )?(?:by|von|par|por|author|autor(?:in)?)\b\s?:?\s*/iu;
const ROLE = /\b(?:editor|writer|reporter|correspondent|contributor|columnist|staff|redakteur(?:in)?|ph\.?d|m\.?d)\b/i;

function labelled(lines: Line[], label: RegExp): string[] {
  return withValues(lines).flatMap((text) => {
    const match = label.exec(text);
    if (!match) return [];
    const rest = text.slice(match.index + match[0].length).trim();
    const value = (rest.split(FIELD_END, 1)[0] ?? "").trim();
    return /[（(]/.test(value) && /[）)]/.test(value) ? value : (value.split(/[（()）]/, 1)[0] ?? "").trim();
  });
}

/** The texts of the innermost elements whose names or attributes say that they hold some field. */
function named(boxes: Box[], field: RegExp): string[] {
  const matches = boxes.filter(({ node, size }) => {
    const { rel = "", itemprop = "", href = "", "data-testid": testId = "" } = (node as Element).attribs;
    const path = /\/authors?\//.test(href) ? "author" : "";
    return size > 0 && field.test(wordsOfNames(`${namesOf(node as Element)} ${rel} ${itemprop} ${testId} ${path}`));
  });
  return matches
    .filter((box, i) => !((matches[i + 1]?.index ?? Infinity) < box.end && (matches[i + 1]?.index ?? 0) > box.index))
    .map(({ node }) => textOfNode(node));
}

function chineseNames(text: string): string[] {
  return (
    text
      .replace(/[（(].*|\p{sc=Han}{0,8}(?:[记記]者|通讯员|实习生)/gu, " ")
      // A name of two characters is often padded to the width of three.
      .replace(/(?<=^|\s)(\p{sc=Han}) (\p{sc=Han})(?=\s|$)/gu, "$1$2")
      .split(/[\s、，,;；/]+/)
      .filter((name) => name.length >= 2 && name.length <= 20 && !/[:：]|^\d+$|^(?:报道|摄影|整理)$/.test(name))
  );
}

/** "By Ann Lee and Bo Chan, Staff Writers | May 3" gives the two names. */
function namesIn(written: string): string[] {
  if (/https?:|^www\./.test(written)) return [];
  if (HAN.test(written)) return chineseNames(written.replace(AUTHOR_LABEL, "").split(FIELD_END, 1)[0] ?? "");
  const [credit = ""] = written
    .trim()
    .replace(BY, "")
    .split(
      /\n|\s[-–—/]\s|[|•·(@]|\s(?:on|in|for|at|am|für|updated|published|posted)\b|,?\s(?:(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\p{L}*\.? \d+(?:st|nd|rd|th)?(?!\d| \p{L})|\d)/iu,
      1,
    );
  const parts = credit.split(/\s*(?:[,;&]|\s(?:and|und)\s)\s*/i).map((part) => part.trim());
  // After a comma, a single word is an employer or a degree.
  return parts.filter(
    (name, i) =>
      /^\p{L}[^:\d]*\d*$/u.test(name) &&
      name.split(" ").length <= 5 &&
      (i === 0 || (name.includes(" ") && !ROLE.test(name))),
  );
}

export function authorOf(metadata: Metadata, byline: Byline, isChinese: boolean): string | undefined {
  const captured = (lines: Line[], pattern: RegExp): string[] =>
    lines.flatMap(({ text }) => pattern.exec(text.slice(0, 120))?.[1] ?? []);
  const endings = (pattern: RegExp): string[] =>
    byline.last.flatMap(({ text }) => pattern.exec(text.slice(-80))?.[1] ?? []);
  const inElements = (boxes: Box[]): string[] =>
    named(
      boxes,
      /\b(?:authors?|autor|byline|writer|authorname)\b(?! (?:bio|image|avatar|title|role|desc|date|time|twitter|social|label))/,
    );
  const declared = [
    metadata.linked("author"),
    metadata.tags("citation_author").map((name) => name.replace(/^(.*), (.*)$/, "$2 $1")),
    ..."author article:author parsely-author sailthru.author dc.creator dcterms.creator byl"
      .split(" ")
      .map((name) => metadata.tags(name)),
  ];
  const signed = withValues(byline.head).filter((text) => BY.test(text) && /^\p{Lu}/u.test(text.replace(BY, "")));
  const each = (texts: string[]): string[][] => texts.map((text) => [text]);
  // Chinese systems often put the site, its maker or the editor in the author tag, so the page's words come first.
  const candidates = isChinese
    ? [
        ...each([
          ...labelled(byline.head, AUTHOR_LABEL),
          ...captured(
            [...byline.lead, ...byline.head].filter(({ text }) => !/摄|攝/.test(text.slice(-6))),
            REPORTERS,
          ),
          ...captured(byline.lead, DATELINE_NAMES),
          ...captured(byline.head, POSTER),
          ...labelled(byline.foot, AUTHOR_LABEL),
          ...endings(REPORTERS),
          ...endings(SIGNATURE),
          ...inElements(byline.headBoxes),
        ]),
        ...declared,
      ]
    : [
        ...declared,
        ...each(signed),
        ...each(inElements(byline.headBoxes)),
        ...each(
          byline.head.flatMap((line) =>
            line.size < 100
              ? (/(?<!photos? |image |\w+ed )\b(?:by|von) (\p{Lu}.*)/u.exec(spaced(line))?.[1] ?? [])
              : [],
          ),
        ),
        ...each(inElements(byline.footBoxes.filter((box) => !closest(box, 4, ({ name }) => name === "aside")))),
      ];
  const sites = siteNamesOf(metadata);
  const isSite = (name: string): boolean => sites.includes(squash(name));
  const namesOfAll = (texts: string[]): string[] =>
    [...new Set(texts.flatMap(namesIn))].filter((name) => !NOBODY.test(name) && !OUTLET.test(name));
  const found = candidates
    .map((texts) =>
      namesOfAll(texts.filter((text) => !isSite(text)))
        .filter((name) => !isSite(name))
        .join("; "),
    )
    .filter(Boolean);
  // A personal site is named after its author.
  const [best = isChinese ? undefined : namesOfAll(declared.flat()).find((name) => name.includes(" "))] = found;
  // Metadata may hold only an account's first name.
  return (best && !best.includes(" ") && found.find((names) => names.startsWith(`${best} `))) || best;
}

export function sourceOf(metadata: Metadata, byline: Byline, isChinese: boolean): string | undefined {
  const candidates = [
    ...labelled(byline.head, SOURCE_LABEL),
    ...metadata.tags("contentsource"),
    ...labelled(byline.above, SOURCE_LABEL),
    ...(isChinese
      ? named(byline.headBoxes, /\b(?:source|from|origin|laiyuan|ly)\b/).map(
          (text) => text.split(FIELD_END, 1)[0]?.trim() ?? "",
        )
      : []),
    ...labelled(byline.foot, SOURCE_LABEL),
    ...(isChinese ? metadata.tags("source mediaid") : []),
    // With no label, an outlet's name stands beside the time.
    ...byline.head
      .filter((line, i) => [line, byline.head[i + 1]].some((near) => /\d:\d\d/.test(near?.text ?? "")))
      .flatMap((line) => spaced(line).split(/[\s·|]/))
      .filter((word) => OUTLET.test(word)),
    ...byline.lead.flatMap(
      ({ text }) => /^(\p{sc=Han}{2,6}?[社网报])\p{sc=Han}{0,8}\d+月\d+日[电讯]/u.exec(text)?.[1] ?? [],
    ),
  ];
  return candidates
    .map((text) => (HAN.test(text) ? (text.replace(/\s*([-－《》])\s*/g, "$1").split(/\s/, 1)[0] ?? "") : text))
    .find((text) => text.length >= 2 && text.length <= 60 && !/^(?:未知|暂无|null|\d+)$/.test(text));
}
