// The markup of an `html` key is written by us, with absolute links in double quotes, so a pattern can find its assets.

const TAG = /<(img|source|video|audio|embed|track|object|a)\s(?:[^<>"]|"[^"]*")*>/g;
const LINK = /(\s(src|poster|data|href)=")(https?:\/\/[^"]*)"/g;
const ATTACHMENT =
  /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|wps|et|dps|ofd|rtf|txt|csv|epub|zip|rar|7z|gz|tar|mp[34]|wav|avi|flv|wmv|mov|jpe?g|png|gif|webp)(?:$|[?#&"])/i;

/** Rewrites the addresses of a value's images, media and attachments. */
export function mapAssets(html: string, replace: (url: string) => string | undefined): string {
  return html.replace(TAG, (tag, name: string, offset: number) => {
    // An attachment is often served by a script, and has its file name only as the link's text.
    const label =
      name === "a"
        ? /^(?:[^<]|<(?!\/a>)){0,300}/.exec(html.slice(offset + tag.length, offset + tag.length + 300))?.[0]
        : "";
    const isDownload = /\sdownload[\s=>]/.test(tag) || ATTACHMENT.test(label?.replace(/<[^>]*>/g, "").trim() ?? "");
    const rewritten = tag.replace(LINK, (whole, before: string, attribute: string, escaped: string) => {
      const url = escaped.replaceAll("&quot;", '"').replaceAll("&amp;", "&");
      const isAsset =
        name !== "a" || (attribute === "href" && (isDownload || ATTACHMENT.test(url.replace(/^\w+:\/\/[^/]*/, ""))));
      const stored = isAsset ? replace(url) : undefined;
      return stored === undefined ? whole : `${before}${stored.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;
    });
    // A browser would prefer the remote candidates to the stored copy.
    return rewritten === tag ? tag : rewritten.replace(/\s(srcset|sizes)="[^"]*"/g, "");
  });
}

export function assetsIn(html: string): string[] {
  const urls: string[] = [];
  mapAssets(html, (url) => void urls.push(url));
  return urls;
}
