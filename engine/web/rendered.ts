// What a browser learnt of a page besides its markup. It is written after the markup, so that whatever keeps a page
// (the cache, a saved test case, an archive) keeps this too.

/** A request for data that a page's script made. */
export interface DataRequest {
  method: string;
  url: string;
  contentType?: string;
  body?: string;
}

export interface BrowserNotes {
  /** The responses that `<request capture>` took, in the order in which they were asked for. */
  captured: string[];
  /** In a survey, the request for each of them. */
  requests?: DataRequest[];
  /** `<page click>` has something to click. */
  hasNext?: boolean;
  /** A step stopped while the list may have had more. */
  isCut?: boolean;
  /** Warnings about the steps. */
  remarks?: string[];
}

const OPENING = '<script type="text/x-sluice">';
const PART = '</script><script type="text/x-sluice-response">';
const CLOSING = "</script>";

const escape = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const unescape = (text: string): string => text.replaceAll("&lt;", "<").replaceAll("&amp;", "&");

export function withNotes(markup: string, { captured, ...rest }: BrowserNotes): string {
  return markup + OPENING + [JSON.stringify(rest), ...captured].map(escape).join(PART) + CLOSING;
}

/** The markup and the notes of a page. Only what `withNotes` wrote has notes. */
export function splitNotes(source: string): { markup: string; notes?: BrowserNotes } {
  const start = source.endsWith(CLOSING) ? source.lastIndexOf(OPENING) : -1;
  if (start < 0) return { markup: source };
  const [rest = "", ...captured] = source
    .slice(start + OPENING.length, -CLOSING.length)
    .split(PART)
    .map(unescape);
  return { markup: source.slice(0, start), notes: { ...(JSON.parse(rest) as object), captured } };
}

/** What is said of a filter whose pager is a link to a script. */
export function scriptPagerWarning(link: string): string {
  const cure = 'use <request render="true"/> with <page click="…">, or put {page} in the address that the script loads';
  return `stops at a pager that only a browser can turn (its link is ${link}); if the list goes on, ${cure}`;
}
