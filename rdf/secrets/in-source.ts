// Finds the passwords that are written out in a rule's text. It goes by patterns, since the text may be malformed.
import { namesASecret } from "./secret.ts";

// Every repetition that may fail is bounded, so that the time is linear in any text.
const QUOTED = String.raw`\s{0,40}=\s{0,40}(?:"([^"\n]*)|'([^'\n]*)|([^\s>]*))`;
const CONTENT = String.raw`(?:\s{0,200}<!\[CDATA\[([^]{0,2000}?)\]\]>|([^<]*(?:<(?!/)[^<\n]*)*))`;
/** `userpassword`, and the slips for it that a diagnostic is likely to be about. */
const PASSWORD = String.raw`\w{0,20}(?:pas{1,2}w\w{0,4}|pwd|pass)`;
const USER_AND_PASSWORD = String.raw`[^\s:/"'<>]{0,100}:(?!\d{1,5}/)([^\s"'<>]{0,200})@`;

const ANYWHERE = [
  String.raw`(?<=[\s"'])${PASSWORD}${QUOTED}`,
  String.raw`<${PASSWORD}\s{0,40}>${CONTENT}`,
  String.raw`//${USER_AND_PASSWORD}`,
  String.raw`\b(?:proxy|url)(?:\s{0,40}=\s{0,40}["']|>)(?![^\s"'<>]{0,100}//)(?:jdbc:\w{1,20}:\w{1,20})?${USER_AND_PASSWORD}`,
  String.raw`[?&;](?:${PASSWORD}|\w{0,20}(?:secret|token|api_?key))=([^\s&"'<]*)`,
].map((source) => new RegExp(source, "dgi"));

/** Up to its end tag, or to the next of its kind. */
const PAIR =
  /<(field|header|option|param)\b(?:[^<>"']|"[^"\n]{0,4000}"|'[^'\n]{0,4000}')*(?:(?<=\/)>|>(?:(?!<\/?\1\b)[^]){0,4000})?/gi;
const PAIR_NAME = /[\s<](?:name|id)(?:\s{0,40}=\s{0,40}["']|>)([^"'<]*)/i;
const IN_A_PAIR = [
  String.raw`\s(?:value|default)${QUOTED}`,
  String.raw`<(?:value|default)\s{0,40}>${CONTENT}`,
  String.raw`^<[^<>]*(?<!/)>(?!\s*<\w)${CONTENT}`,
].map((source) => new RegExp(source, "dgi"));

const WORD = /[\p{L}\p{N}]+/gu;

export interface Starred {
  /** A `*` takes the place of each character, so every position stays true. References are still shown. */
  text: string;
  /** The same for what a message quotes, as when a `<` in a password has made a tag of the rest of it. */
  inMessage(message: string): string;
}

export function starPasswords(written: string): Starred {
  const text = starred(written, ANYWHERE).replace(PAIR, (pair) =>
    namesASecret(PAIR_NAME.exec(pair)?.[1] ?? "") ? starred(pair, IN_A_PAIR) : pair,
  );
  const hidden = new Set(written.toLowerCase().match(WORD));
  for (const [word] of text.toLowerCase().matchAll(WORD)) hidden.delete(word);
  const starWord = (word: string): string => (hidden.has(word.toLowerCase()) ? "*".repeat(word.length) : word);
  return {
    text,
    inMessage: (message) => message.replace(/<[^<>]*>|"[^"]*"/g, (quote) => quote.replace(WORD, starWord)),
  };
}

/** Each pattern has the secret in the group that took part. */
function starred(text: string, patterns: RegExp[]): string {
  return patterns.reduce((rest, pattern) => {
    let [result, from] = ["", 0];
    for (const { indices } of rest.matchAll(pattern)) {
      const [start, end] = indices?.slice(1).find(Boolean) ?? [from, from];
      const stars = rest
        .slice(start, end)
        .replace(/\$\{(?:env|param)\.\w{1,100}\}|\S/g, (part) => (part.length > 1 ? part : "*"));
      [result, from] = [result + rest.slice(from, start) + stars, end];
    }
    return result + rest.slice(from);
  }, text);
}
