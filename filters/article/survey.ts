import type { ParentNode } from "domhandler";
import { parseFragment } from "../html/parse.ts";
import { type Body, selectBody } from "./body.ts";
import { clearParagraphs, findContainer, markTeasers } from "./container.ts";
import { Metadata, ownText } from "./metadata.ts";
import { type Outline, outlineOf } from "../outline/lines.ts";
import { chooseHeadline, type Headline, matchHeadline, withoutExtras } from "./title.ts";

/** A page with its headline and its densest text, before it is known whether that is an article. */
export interface Survey {
  outline: Outline;
  metadata: Metadata;
  headline: Headline | undefined;
  body: Body | undefined;
}

const MIN_FALLBACK_SIZE = 150;
const totalSize = ({ boxes }: Outline): number => boxes[0]?.size ?? 0;

/** A page that a script fills, as Discourse's and Flarum's are, may have all its text in `<noscript>`. */
function readableOutline(root: ParentNode): Outline {
  const outline = outlineOf(root);
  const { declarations } = outline;
  const fallbacks = declarations.filter(({ name }) => name === "noscript").map(ownText);
  const least = Math.max(MIN_FALLBACK_SIZE, totalSize(outline) * 3);
  const markup = fallbacks.filter(({ length }) => length > least).join("");
  const fallback = markup ? outlineOf(parseFragment(markup).root) : undefined;
  return fallback && totalSize(fallback) > least && fallback.lines.length > 3 ? { ...fallback, declarations } : outline;
}

export function surveyOf(root: ParentNode): Survey {
  const outline = readableOutline(root);
  const metadata = new Metadata(outline.declarations);
  markTeasers(outline);
  clearParagraphs(outline);
  const matched = matchHeadline(outline, metadata);
  const container = findContainer(outline, matched?.line);
  if (!container) return { outline, metadata, headline: matched, body: undefined };
  const start =
    outline.lines.slice(container.first, container.end).find(({ prose }) => prose >= 80)?.index ?? container.first;
  const chosen = chooseHeadline(outline, metadata, matched, start);
  const headline = chosen && withoutExtras(chosen, outline, metadata);
  return { outline, metadata, headline, body: selectBody(outline, container, headline?.line) };
}
