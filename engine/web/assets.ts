// The markup of an `html` key is written by us, with absolute links in double quotes, so a pattern can find its assets.

const TAG = /<(img|source|video|audio|embed|track|object|a)\s(?:[^<>"]|"[^"]*")*>/g;
const LINK = /(\s(?:src|poster|data|href)=")(https?:\/\/[^"]*)"/g;
const ATTACHMENT =
  /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|wps|et|dps|ofd|rtf|txt|csv|epub|zip|rar|7z|gz|tar|mp[34]|m4a|ogg|webm|wav|avi|flv|wmv|mov|jpe?g|png|gif|webp)(?:$|[?#&;]|\s*[(（[])/i;
const MAX_LABEL_CHARACTERS = 300;

/** Rewrites the addresses of a value's images, media and attachments. */
export function mapAssets(html: string, replace: (url: string) => string | undefined): string {
  const rewrite = (escaped: string): string | undefined =>
    replace(escaped.replaceAll("&quot;", '"').replaceAll("&amp;", "&"))
      ?.replaceAll("&", "&amp;")
      .replaceAll('"', "&quot;");
  return html.replace(TAG, (tag, name: string, offset: number) => {
    if (name === "a" && !isAttachment(tag, html, offset + tag.length)) return tag;
    const rewritten = tag.replace(LINK, (whole, before: string, url: string) => {
      const stored = rewrite(url);
      return stored === undefined ? whole : `${before}${stored}"`;
    });
    // A browser would prefer the remote candidates to the stored copy.
    if (rewritten !== tag) return rewritten.replace(/\s(srcset|sizes)="[^"]*"/g, "");
    if (name !== "source") return tag;
    // The <source> of a <picture> has nothing but candidates.
    return tag.replace(/\ssrcset="(https?:\/\/[^\s"]*[^\s",])[^"]*"/, (whole, url: string) => {
      const stored = rewrite(url);
      return stored === undefined ? whole : ` srcset="${stored.replaceAll(" ", "%20")}"`;
    });
  });
}

/** An attachment is often served by a script, and has its file name only as the link's text. */
function isAttachment(tag: string, html: string, labelStart: number): boolean {
  const path = /\shref="https?:\/\/[^/"]*([^"]*)/.exec(tag)?.[1] ?? "";
  const [label = ""] = html.slice(labelStart, labelStart + MAX_LABEL_CHARACTERS).split("</a>", 1);
  return /\sdownload="/.test(tag) || ATTACHMENT.test(path) || ATTACHMENT.test(label.replace(/<[^>]*>/g, "").trim());
}

export function assetsIn(html: string): string[] {
  const urls: string[] = [];
  mapAssets(html, (url) => void urls.push(url));
  return urls;
}
