import type { VNode } from "preact";
import { useMemo } from "preact/hooks";

interface SafeFrameProps {
  /** Sanitised by the server. */
  html: string;
  title: string;
  /** Added to the frame's own. */
  styles?: string;
  /** The console may then read the document, and listen to it. */
  onLoad?: (page: Document) => void;
}

const PLAIN_STYLES = `:where(html){font:15px/1.6 system-ui,sans-serif;color:#1c1c1c;background:#fff}
:where(body){margin:14px 18px;overflow-wrap:break-word}:where(img){max-width:100%}
:where(img:not([src])){display:inline-block;min-width:18px;min-height:18px;background:#eee;color:#555;font-size:12px}
:where(a){color:#0b57a4}:where(table){border-collapse:collapse}:where(td,th){padding:2px 8px}`;

/**
 * Shows scraped markup. Should the sanitiser ever miss something, the sandbox still lets no script run, no form be
 * sent and no window open, and the policy lets nothing load but stored images.
 */
export function SafeFrame({ html, title, styles = "", onLoad }: SafeFrameProps): VNode {
  const source = useMemo(() => {
    const stored = new URL("api/previews/", location.href).href;
    const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data: ${stored}; base-uri 'none'; form-action 'none'`;
    const head = `<meta http-equiv="Content-Security-Policy" content="${policy}"><style>${PLAIN_STYLES}${styles}</style>`;
    return `<!doctype html>${head}${html}`;
  }, [html, styles]);
  return (
    <iframe
      // A frame whose document is replaced would add a step to the browser's history.
      key={source}
      class="safe-frame"
      title={title}
      sandbox="allow-same-origin"
      referrerpolicy="no-referrer"
      srcdoc={source}
      onLoad={({ currentTarget: { contentDocument } }) => contentDocument && onLoad?.(contentDocument)}
    />
  );
}
