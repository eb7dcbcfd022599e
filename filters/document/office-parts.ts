// What docx, pptx and xlsx (ECMA-376) share: XML parts in a zip archive.
import path from "node:path";
import type * as Fflate from "fflate";
import type * as Htmlparser2 from "htmlparser2";
import { PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { MAX_UNPACKED_BYTES } from "./contents.ts";

const fflate = lazyPackage<typeof Fflate>("fflate");
const htmlparser2 = lazyPackage<typeof Htmlparser2>("htmlparser2");

export type Parts = Record<string, Uint8Array | undefined>;
export type Attributes = Record<string, string | undefined>;

/** fflate writes no more of an entry than its stated size, so the sum of those is a true limit. */
export function unpackXmlParts(bytes: Uint8Array): Parts {
  const { unzipSync } = fflate();
  let total = 0;
  unzipSync(bytes, { filter: ({ originalSize }) => ((total += originalSize), false) });
  if (total > MAX_UNPACKED_BYTES) throw new PageError("document-too-large", "it unpacks to over 500 MB");
  return unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/.test(name) });
}

/** Calls back at the end of each element, with its name less any prefix, its own text and its parent's name. */
export function visit(
  part: Uint8Array | undefined,
  onEnd: (name: string, text: string, attributes: Attributes, parent?: string) => unknown,
): void {
  const open: { name: string; text: string; attributes: Attributes }[] = [];
  const handler = {
    onopentag: (name: string, attributes: Attributes) =>
      void open.push({ name: name.replace(/.*:/, ""), text: "", attributes }),
    ontext(text: string): void {
      const current = open.at(-1);
      if (current) current.text += text;
    },
    onclosetag(): void {
      const element = open.pop();
      if (element) onEnd(element.name, element.text, element.attributes, open.at(-1)?.name);
    },
  };
  new (htmlparser2().Parser)(handler, { xmlMode: true }).end(part && decodeText(part, "text/xml; charset=utf-8"));
}

/** The parts that a part refers to, by relationship id. */
export function relationsOf(parts: Parts, name: string): Map<string, string> {
  const { dir, base } = path.posix.parse(name);
  const targets = new Map<string, string>();
  visit(
    parts[`${dir}/_rels/${base}.rels`],
    (_name, _text, { Id, Target }) => Id && Target && targets.set(Id, path.posix.resolve("/", dir, Target).slice(1)),
  );
  return targets;
}
