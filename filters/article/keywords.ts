import type { Element } from "domhandler";
import { chineseKeywords } from "../../search/text/packages.ts";
import { textOfNode } from "../html/text.ts";
import type { Metadata } from "./metadata.ts";
import type { LineBox } from "../outline/lines.ts";

const COUNT = 8;
const MAX_OWN = 30;
/** The opening of a long text tells its subject well enough. */
const MAX_LENGTH = 20_000;
const COMMON_WORDS = new Set(
  `about above after again against all also among and another any are around back because been before being between both
  but can come could day did does doing don down during each even every few first for from get going good got had has have
  her here him his how however including into its just know last like made make many may might more most much must need new
  next not now off once one only other our out over own people really said same say says see she should since some still
  such take than that the their them then there these they thing things think this those three through time told too two
  under until use used using very want was way well were what when where whether which while who why will with within
  without would year years yet you your
  aber alle als auch auf aus bei beim bereits bis damit dann das dass dem den denn der des die diese diesem diesen dieser
  doch durch ein eine einem einen einer eines für gegen gibt habe haben hat hatte ich ihr ihre immer ist jahr jahren jetzt
  kann keine können man mehr mit muss nach nicht noch nur oder ohne sagt sagte schon sehr sei sein seine seit sich sie sind
  soll sowie über und uns unter viele vom von vor war waren weil wenn werden wie wieder wir wird wurde wurden zum zur zwei`.split(
    /\s+/,
  ),
);

/** The keywords that a page gives itself, in its metadata or as tag links near the article. */
export function ownKeywords(metadata: Metadata, near: LineBox[]): string[] {
  const tagLinks = near
    .filter(({ node }) => (node as Element).attribs.rel === "tag")
    .map(({ node }) => textOfNode(node));
  const lists = [
    metadata.tags("news_keywords"),
    metadata.tags("keywords"),
    metadata.tags("article:tag"),
    metadata.linked("keywords"),
    tagLinks,
  ];
  for (const list of lists) {
    const words = list
      .flatMap((text) => text.split(/[,;，；、|]|(?<=\p{sc=Han})\s+(?=\p{sc=Han})/u))
      .map((word) => word.trim())
      .filter((word) => /\p{L}/u.test(word));
    if (words.length > 0) return [...new Set(words)].slice(0, MAX_OWN);
  }
  return [];
}

/** The most telling words of a text. Those of the title count three times. */
export function tellingWords(title: string, body: string, isChinese: boolean): string[] {
  const text = `${title}\n`.repeat(3) + body.slice(0, MAX_LENGTH);
  if (isChinese) {
    return chineseKeywords(text, COUNT * 3)
      .filter((word) => /^\p{L}/u.test(word))
      .slice(0, COUNT);
  }
  const words = new Map<string, { written: string; score: number }>();
  for (const written of text.match(/\p{L}[\p{L}\p{M}\d-]{2,40}/gu) ?? []) {
    const key = written.toLowerCase();
    if (COMMON_WORDS.has(key)) continue;
    const word = words.get(key) ?? { written, score: 0 };
    // Longer words are rarer, which stands in for a table of frequencies. Only names keep their capital.
    word.score += Math.log(key.length);
    if (written === key) word.written = key;
    words.set(key, word);
  }
  return [...words.values()]
    .sort((a, b) => b.score - a.score)
    .slice(0, COUNT)
    .map(({ written }) => written);
}
