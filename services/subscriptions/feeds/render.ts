import { escapeText } from "entities";
import { Feed } from "feed";
import { digestOf } from "../../../engine/values.ts";
import type { FeedEntry } from "./entry.ts";

export const FEED_FORMATS = ["atom", "rss", "json"] as const;
export type FeedFormat = (typeof FEED_FORMATS)[number];

export const FEED_TYPES: Record<FeedFormat, string> = {
  atom: "application/atom+xml",
  rss: "application/rss+xml",
  json: "application/feed+json",
};

/** What XML 1.0 does not allow, even when it is escaped. */
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

export interface FeedContent {
  id: string;
  title: string;
  /** The console's address, and the feed's own. */
  home: string;
  self: string;
  /** Its date while it is empty. */
  since: number;
  entries: FeedEntry[];
}

/** The same content always gives the same text, so that a reader's conditional request is answered with 304. */
export function renderFeed({ id, title, home, self, since, entries }: FeedContent, format: FeedFormat): string {
  const clean = (text: string): string => text.replace(NOT_XML, "");
  // The package lets control characters through, and splits only the first "]]>" of a CDATA section.
  const forCdata = (html: string): string => clean(html).replaceAll("]]>", "]]&gt;");
  // Atom's titles are marked as HTML. Readers of RSS differ, so there only what could be a tag is escaped.
  const titleOf = {
    atom: (text: string) => forCdata(escapeText(text)),
    rss: (text: string) => forCdata(clean(text).replace(/<(?=[a-z/!?])/gi, "&lt;")),
    json: clean,
  }[format];
  const feed = new Feed({
    id: uuidOf(id),
    title: clean(title),
    description: clean(title),
    link: home,
    feedLinks: { [format]: self },
    author: { name: "Sluicebox" },
    generator: "Sluicebox",
    updated: new Date(Math.max(since, ...entries.map(({ updated }) => updated.getTime()))),
  });
  for (const entry of entries)
    feed.addItem({
      id: uuidOf(entry.id),
      title: titleOf(entry.title),
      link: entry.link ?? home,
      date: entry.updated,
      published: entry.published,
      [format === "rss" ? "description" : "content"]: forCdata(entry.html) || "<p></p>",
    });
  return { atom: () => feed.atom1(), rss: () => feed.rss2(), json: () => feed.json1() }[format]();
}

/** An id that does not change with the server's address or the feed's key. RFC 9562 keeps version 8 for such uses. */
function uuidOf(name: string): string {
  return digestOf(name).replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "urn:uuid:$1-$2-8$3-8$4-");
}
