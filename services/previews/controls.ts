import { type Element, Text } from "domhandler";
import { selectCss } from "../../filters/html/css.ts";
import { textOfNode } from "../../filters/html/text.ts";

const MAX_OPTIONS = 200;

/**
 * Turns a form's control into a box that looks like it and does nothing, so that it can be picked for a browser step.
 * `data-control` says what it was. Any other element is left alone.
 */
export function showControl(element: Element): void {
  const { name, attribs } = element;
  delete attribs["data-control"];
  delete attribs["data-options"];
  const type = name === "input" ? (attribs.type ?? "text").toLowerCase() : name;
  if (!/^(?:input|textarea|select|button)$/.test(name) || type === "hidden") return;
  const isButton = /^(?:button|submit|reset|image|checkbox|radio)$/.test(type);
  const options = selectCss("option", element, false)
    .slice(0, MAX_OPTIONS)
    .map((option) => textOfNode(option));
  const shown =
    { select: options[0], checkbox: "☐", radio: "○" }[type] ?? (isButton ? attribs.value : attribs.placeholder);
  if (name !== "button") element.children = [Object.assign(new Text(shown ?? ""), { parent: element })];
  attribs["data-control"] = isButton ? "button" : name === "select" ? name : "field";
  if (name === "select") attribs["data-options"] = JSON.stringify(options);
  element.name = "span";
}
