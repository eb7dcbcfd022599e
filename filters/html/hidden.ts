import type { AnyNode } from "domhandler";
import { isElement, SourceElement } from "./nodes.ts";

/** Attributes that hide an element have one of these words, which spares parsing nearly all of them. */
export const MAY_HIDE = /(?<![\w-])hidden|display|visibility/i;

/** Whether the markup itself hides an element: by `hidden`, or by its own `style`. Style sheets are not read. */
export function isHidden(node: AnyNode): boolean {
  // An XML element has no namespace here, and its attributes mean what its format says.
  if (!isElement(node) || node.namespace === undefined) return false;
  if (node instanceof SourceElement && !node.parsed && !MAY_HIDE.test(node.unparsed)) return false;
  return hides(node.name, node.attribs);
}

export function hides(name: string, { hidden, style }: Partial<Record<string, string>>): boolean {
  // A page hides the whole of itself only until its script has run.
  if ((hidden === undefined && style === undefined) || name === "body" || name === "html") return false;
  const declarations =
    style
      ?.toLowerCase()
      .replace(/\/\*[^]*?(?:\*\/|$)/g, "")
      .split(";") ?? [];
  const visibility = declared("visibility", declarations);
  if (visibility === "hidden" || visibility === "collapse") return true;
  const display = declared("display", declarations);
  return display ? display === "none" : hidden !== undefined && hidden.toLowerCase() !== "until-found";
}

/** The last value of a property counts, unless an earlier one is important. */
function declared(property: string, declarations: string[]): string | undefined {
  const values = declarations.flatMap((declaration) => {
    const [name = "", value = ""] = declaration.split(":");
    return name.trim() === property ? value : [];
  });
  return (values.findLast((value) => value.includes("!")) ?? values.at(-1))?.split("!")[0]?.trim();
}
