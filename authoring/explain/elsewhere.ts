// Places where what a rule looks for can be, and where no selector looks.
import { textOfMarkup } from "../../filters/html/text.ts";
import { JsonPiece, type Piece } from "../../filters/keys/piece.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { type Miss, quote } from "./explanation.ts";

type Remark = Pick<Miss, "message" | "hint">;

const HIDDEN = /<!--[^]*?(?:-->|$)|<(script|noscript|template|textarea)\b[^<>]*>[^]*?(?:<\/\1|$)/gi;
const [LITTLE_TEXT, FEW_LINES] = [200, 3];

export const RENDER = '<request render="true"/>';

export function isJson(piece: Piece): boolean {
  return (
    piece instanceof JsonPiece || (/^\s*(?:[\w$.]+\s*\(\s*)?[[{]/.test(piece.source) && typeof piece.json === "object")
  );
}

/** Says so if a word occurs in the source, but only in scripts, comments and the like. */
export function hiddenIn({ source }: Piece, word: string): Remark | undefined {
  if (word.length < 3) return undefined;
  const pattern = new RegExp(String.raw`(?<![\w-])${escapeRegex(word)}(?![\w-])`);
  const place = [...source.matchAll(HIDDEN)].find(([text]) => pattern.test(text));
  if (!place || pattern.test(source.replace(HIDDEN, "").replace(/<style\b[^]*?(?:<\/style|$)/gi, ""))) return undefined;
  const holder = place[1]?.toLowerCase();
  if (holder === "script")
    return {
      message: `the text ${quote(word)} is only in a script`,
      hint: `try \`json\` on the script's data, or \`render\`: ${RENDER}`,
    };
  return {
    message: `the text ${quote(word)} is only in ${holder ? `a <${holder}>` : "a comment"}, where selectors do not look`,
    hint: "cut it out with start and end, which see the whole source",
  };
}

/** Says so if a page is only a shell, for a script or a frame to fill. */
export function emptyShell({ source }: Piece): Remark | undefined {
  const text = textOfMarkup(source);
  if (!/<(script|i?frame)\b/i.test(source) || text.length >= LITTLE_TEXT || text.split("\n").length > FEW_LINES)
    return undefined;
  const frame = /<i?frame\b[^<>]*\ssrc\s*=\s*["']?([^"'\s>]+)/i.exec(source)?.[1];
  if (frame)
    return {
      message: `the page has hardly any text, and a frame shows ${quote(frame)}`,
      hint: "read the frame's address instead",
    };
  return {
    message: "the page has hardly any text, so a script probably builds it",
    hint: `try \`json\` on the data that the script holds or loads, or \`render\`: ${RENDER}`,
  };
}
