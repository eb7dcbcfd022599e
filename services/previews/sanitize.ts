import render from "dom-serializer";
import type { Element } from "domhandler";
import sanitizeHtml from "sanitize-html";
import { descendantsOf, isElement } from "../../filters/html/nodes.ts";
import { parseHtml } from "../../filters/html/parse.ts";
import { showControl } from "./controls.ts";

export interface SanitizeOptions {
  /** Gives each element `data-sluice="N"`, its place in `descendantsOf` the page's tree. */
  numbered?: boolean;
  /** Where the console can load a stored copy of an image. Any other image is left without a source. */
  storedImage?: (source: string) => string | undefined;
}

const NUMBER = "data-sluice";
const TAGS = [
  ...sanitizeHtml.defaults.allowedTags,
  ..."html head body style img center font big strike tt del ins details summary label legend fieldset".split(" "),
];
/** Dropped with their content. */
const HIDDEN = "script noscript template title textarea select svg math iframe object noembed noframes xmp".split(" ");
const ATTRIBUTES = `${NUMBER} id class style title lang dir hidden alt width height align valign bgcolor color size face
  border cellpadding cellspacing colspan rowspan start open datetime data-control data-options`.split(/\s+/);

/**
 * A scraped page or fragment as a document that runs nothing, links nowhere and names no address but those of stored
 * images. Show it in a sandboxed frame all the same: its styles are kept, and only a policy stops what they would load.
 */
export function sanitizePage(html: string, { numbered, storedImage }: SanitizeOptions = {}): string {
  const { root } = parseHtml(html);
  for (const [number, element] of descendantsOf(root).entries()) {
    if (numbered) element.attribs[NUMBER] = String(number);
    else delete element.attribs[NUMBER];
    if (numbered) showControl(element);
    // An unknown element may be the very one that a selector needs, and an old site wraps the whole page in a form.
    if (!TAGS.includes(element.name) && !HIDDEN.includes(element.name)) element.name = standInFor(element);
  }
  const clean = sanitizeHtml(render(root, { encodeEntities: "utf8" }), {
    allowedTags: TAGS,
    allowVulnerableTags: true,
    nonTextTags: HIDDEN,
    allowedAttributes: { "*": ATTRIBUTES, a: ["data-href"], img: ["src"] },
    allowedSchemes: ["data"],
    parseStyleAttributes: false,
    transformTags: {
      a: (tagName, { href = "", ...attribs }) => ({ tagName, attribs: { ...attribs, "data-href": href } }),
      img(tagName, { src = "", ...attribs }) {
        const source = /^data:image\/(?!svg)/i.test(src) ? src : storedImage?.(src);
        return { tagName, attribs: source === undefined ? attribs : { ...attribs, src: source } };
      },
    },
  });
  return `<!doctype html>${clean}`;
}

function standInFor({ name, children }: Element): string {
  if (/^(meta|link|base)$/.test(name)) return "template";
  return name === "form" || (name.includes("-") && children.some(isElement)) ? "div" : "span";
}
