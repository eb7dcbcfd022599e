import type { Byline } from "./byline.ts";
import { firstField, HAN, labelled, named, OUTLET } from "./credits.ts";
import type { Metadata } from "./metadata.ts";
import { spaced } from "../outline/lines.ts";

const SOURCE_LABEL =
  /(?<!图片|图|数据|资金|照片|视频|封面|素材)(?:[来來]\s?源于?|出处|稿源|转载?自|来自)\s?[:：|｜丨/]|^(?:本文)?(?:来源于?|转载?自)\s|(?<!(?:image|photo|picture) )\b(?:source|quelle)\s?:/i;

/** Who first published an article (来源). */
export function sourceOf(metadata: Metadata, byline: Byline, isChinese: boolean): string | undefined {
  const candidates = [
    ...labelled(byline.head, SOURCE_LABEL),
    ...metadata.tags("contentsource"),
    ...labelled(byline.above, SOURCE_LABEL),
    ...(isChinese ? named(byline.headBoxes, /\b(?:source|from|origin|laiyuan|ly)\b/).map(firstField) : []),
    ...labelled(byline.foot, SOURCE_LABEL),
    ...(isChinese ? metadata.tags("source mediaid") : []),
    // With no label, an outlet's name stands beside the time.
    ...byline.head
      .filter((line, i) => [line, byline.head[i + 1]].some((near) => /\d:\d\d/.test(near?.text ?? "")))
      .flatMap((line) => spaced(line).split(/[\s·|]/))
      .filter((word) => OUTLET.test(word)),
    ...byline.opening
      .slice(0, 4)
      .flatMap(({ text }) => /^(\p{sc=Han}{2,6}?[社网报])\p{sc=Han}{0,8}\d+月\d+日[电讯]/u.exec(text)?.[1] ?? []),
  ];
  return candidates
    .map((text) => (HAN.test(text) ? (text.replace(/\s*([-－《》])\s*/g, "$1").split(/\s/, 1)[0] ?? "") : text))
    .find((text) => text.length >= 2 && text.length <= 60 && !/^(?:未知|暂无|null|\d+)$/.test(text));
}
