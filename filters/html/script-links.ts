// Links that only a browser can follow.
import type { Element, ParentNode } from "domhandler";
import { selectCss } from "./css.ts";
import { isElement } from "./nodes.ts";

export interface ScriptLink {
  /** As the page has it, shortened. */
  code: string;
  /** It names no code. A script may still listen to it, but a pager's last link often looks like this too. */
  isBlank: boolean;
}

const BLANK = /^(?:#|javascript:)?\s*(?:void\s*\(?\s*0?\s*\)?|return false|false)?[\s;]*$/i;
const SHOWN_LENGTH = 60;

export function scriptLinkOf(href: string, onClick = ""): ScriptLink | undefined {
  const address = href.trim();
  if (!/^(?:javascript:|#?$)/i.test(address)) return undefined;
  if (!BLANK.test(address)) return { code: address.slice(0, SHOWN_LENGTH), isBlank: false };
  if (!BLANK.test(onClick.trim()))
    return { code: `javascript:${onClick.trim().replace(/^javascript:/i, "")}`.slice(0, SHOWN_LENGTH), isBlank: false };
  return { code: address.startsWith("j") ? address : "left to JavaScript", isBlank: true };
}

/** The node itself, or the controls in it. */
export function scriptLinksIn(node: ParentNode): ScriptLink[] {
  const isOff = ({ attribs }: Element): boolean =>
    "disabled" in attribs || attribs["aria-disabled"] === "true" || /disable|current|active/i.test(attribs.class ?? "");
  const isControl = isElement(node) && (/^(a|button)$/.test(node.name) || "onclick" in node.attribs);
  return (isControl ? [node] : selectCss("a, button, [onclick]", node, false))
    .filter((control) => !isOff(control) && !(control.parent && isElement(control.parent) && isOff(control.parent)))
    .flatMap(({ attribs }) => scriptLinkOf(attribs.href ?? "", attribs.onclick) ?? []);
}
