import iconv from "iconv-lite";
import { UsageError } from "../../../engine/errors.ts";
import { openSource } from "../../../rdf/source.ts";

/** A rule file's text with its line ends, and the way back to the same bytes. */
export interface RuleFile {
  text: string;
  encode(text: string): Buffer;
}

export function decodeRuleFile(content: Uint8Array): RuleFile {
  const bytes = Buffer.from(content);
  const { text: plain } = openSource("", bytes);
  const declared = /encoding\s*=\s*["']([^"']+)/i.exec(plain.slice(0, 200))?.[1] ?? "";
  // The compiler keeps its choice to itself, so it is the one that gives the compiler's text.
  const candidates = [canonical(declared), "utf-8", "gb18030", "utf-16le", "utf-16be"].filter((name) =>
    iconv.encodingExists(name),
  );
  const encoding = candidates.find((name) => iconv.decode(bytes, name).replace(/\r\n?/g, "\n") === plain) ?? "utf-8";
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

function canonical(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return "";
  }
}
