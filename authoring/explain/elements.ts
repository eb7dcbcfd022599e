import type { Element } from "domhandler";
import { classesOf } from "../selectors/names.ts";
import { glimpse } from "./explanation.ts";

/** Such as `li.item`. */
export function labelOf(element: Element): string {
  const [first] = classesOf(element);
  return element.name + (first ? `.${first}` : element.attribs.id ? `#${element.attribs.id}` : "");
}

export function startTagOf({ name, attribs }: Element): string {
  const attributes = Object.entries(attribs).map(([key, value]) => ` ${key}="${value.slice(0, 60)}"`);
  return glimpse(`<${name}${attributes.join("")}>`);
}
