import { isWebAddress } from "../../engine/web/address.ts";
import { parseFragment } from "../html/parse.ts";
import { toMarkdown } from "../keys/markdown.ts";

const UNUSED_ATTRIBUTE = / (?!(?:href|src|alt|start|colspan|rowspan|role)=|class="[^"]*\blang)[\w:.-]+="[^"]*"/g;

/**
 * `html` is as `cleanHtml` writes it, with absolute links and every `<` and `>` outside a tag escaped. Spans and most
 * attributes say nothing in Markdown, and converting them would cost more than finding the content does.
 */
export function markdownOf(html: string): string {
  const bare = html.replace(/<[^>]+>/g, (tag) => (/^<\/?span\b/.test(tag) ? "" : tag.replace(UNUSED_ATTRIBUTE, "")));
  return toMarkdown(parseFragment(bare).root, (link) => (isWebAddress(link) ? link : null));
}
