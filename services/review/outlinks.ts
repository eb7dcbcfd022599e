import type { RecordView } from "../../engine/records/record-view.ts";
import { asList } from "../../engine/values.ts";
import { isWebAddress, withoutFragment } from "../../engine/web/address.ts";
import { assetsIn } from "../../engine/web/assets.ts";
import { isElement, walk } from "../../filters/html/nodes.ts";
import { parseFragment } from "../../filters/html/parse.ts";
import { textOfNode } from "../../filters/html/text.ts";
import { MAX_CONTENT_LENGTH } from "./blocks.ts";
import { homeRowOf } from "./draft.ts";

const MARKDOWN_LINK = /(?<!!)\[([^[\]]*)\]\(<?(https?:\/\/[^\s()<>]+)/g;

export interface Outlink {
  url: string;
  text: string;
}

/** The links to other pages in a record's content, each once. Attachments are files, and no pages. */
export function outlinksOf({ layout, values, payload }: RecordView): Outlink[] {
  const own = String(homeRowOf(payload).values._url);
  const links = new Map<string, Outlink>();
  for (const { name, type } of layout.columns) {
    for (const content of asList(values[name]).map(String)) {
      if (content.length > MAX_CONTENT_LENGTH) continue;
      for (const link of type === "html" ? linksInMarkup(content) : type === "markdown" ? linksInText(content) : []) {
        const url = withoutFragment(link.url);
        if (url !== withoutFragment(own) && !links.get(url)?.text) links.set(url, { url, text: link.text });
      }
    }
  }
  return [...links.values()];
}

function linksInText(markdown: string): Outlink[] {
  return Array.from(markdown.matchAll(MARKDOWN_LINK), ([, text = "", url = ""]) => ({ url, text }));
}

function linksInMarkup(html: string): Outlink[] {
  const [links, files] = [[] as Outlink[], new Set(assetsIn(html))];
  walk(parseFragment(html).root, (node) => {
    if (!isElement(node) || node.name !== "a") return true;
    const { href = "" } = node.attribs;
    if (isWebAddress(href) && !files.has(href)) links.push({ url: href, text: textOfNode(node) });
    return false;
  });
  return links;
}
