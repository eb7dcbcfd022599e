import iconv from "iconv-lite";
import { UsageError } from "../../engine/errors.ts";
import { detectCharset } from "../../engine/web/charset.ts";

/** A rule file's text with its line ends, and the way back to the same bytes. */
export interface RuleFile {
  text: string;
  encode(text: string): Buffer;
}

export function decodeRuleFile(content: Uint8Array): RuleFile {
  const bytes = Buffer.from(content);
  const encoding = detectCharset(bytes).replace("gbk", "gb18030");
  const text = iconv.decode(bytes, encoding);
  const addBOM = iconv.decode(bytes, encoding, { stripBOM: false }).startsWith("\ufeff");
  const bytesOf = (content: string): Buffer =>
    iconv.encode((addBOM ? "\ufeff" : "") + content, encoding, { addBOM: false });
  return {
    text,
    encode(edited) {
      if (!bytesOf(text).equals(bytes))
        throw new UsageError(
          "encoding",
          `the rule file has bytes that are not valid ${encoding}, which writing it would change; apply the diff by hand`,
        );
      const fits = (character: string): boolean =>
        iconv.decode(iconv.encode(character, encoding), encoding) === character;
      const reference = (character: string): string => `&#${character.codePointAt(0)};`;
      return bytesOf(
        edited.replace(/<!\[CDATA\[[^]*?\]\]>|[^\0-\x7f]/gu, (part) =>
          part.replace(/[^\0-\x7f]/gu, (character) =>
            fits(character)
              ? character
              : part.startsWith("<")
                ? `]]>${reference(character)}<![CDATA[`
                : reference(character),
          ),
        ),
      );
    },
  };
}
