import iconv from "iconv-lite";
import { UsageError } from "../../engine/errors.ts";
import { decodeText, detectCharset } from "../../engine/web/charset.ts";

/** A rule file's text with its line ends, and the way back to the same bytes. */
export interface RuleFile {
  text: string;
  encode(text: string): Buffer;
}

export function decodeRuleFile(content: Uint8Array): RuleFile {
  const bytes = Buffer.from(content);
  const text = decodeText(bytes);
  const encoding = detectCharset(bytes).replace("gbk", "gb18030");
  const encoded = (content: string): Buffer => iconv.encode(content, encoding, { addBOM: false });
  const mark = encoded("\ufeff" + text).equals(bytes) ? "\ufeff" : "";
  const bytesOf = (content: string): Buffer => encoded(mark + content);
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
