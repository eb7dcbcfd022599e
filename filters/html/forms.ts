import type { Element, ParentNode } from "domhandler";
import { textContent } from "domutils";
import type { FormSubmission } from "../../engine/web/address.ts";
import { charsetNamed } from "../../engine/web/charset.ts";
import { selectCss } from "./css.ts";
import { isElement, type SourceElement } from "./nodes.ts";
import { parseHtml } from "./parse.ts";
import { textOfNode } from "./text.ts";

export interface FormPage {
  root: ParentNode;
  source: string;
  url: string;
  charset: string;
  resolve(link: string): string | null;
}

const CONTROLS = "input, select, textarea, button";

/**
 * Reads a form with the values that it would submit untouched (HTML, "constructing the entry list"). Without a selector,
 * the one that looks like a login. `byEnter` submits it through its first submit button, as the Enter key does.
 */
export function readForm(page: FormPage, selector: string | undefined, byEnter = false): FormSubmission | undefined {
  const candidates = selectCss(selector ?? "form", page.root, false);
  const asksForPassword = (form: Element): boolean =>
    controlsOf(form, page).some((each) => typeOf(each) === "password");
  const form = (selector ? undefined : candidates.find(asksForPassword)) ?? candidates[0];
  if (!form) return undefined;
  const controls = controlsOf(form, page).filter((control) => !isDisabled(control));
  const submitter = byEnter ? controls.find((control) => /^(submit|image)$/.test(typeOf(control))) : undefined;
  const action = submitter?.attribs.formaction ?? form.attribs.action;
  const url = action?.trim() ? page.resolve(action) : page.url;
  if (!url) return undefined;
  const isPost = (submitter?.attribs.formmethod ?? form.attribs.method)?.toLowerCase() === "post";
  const accepted = form.attribs["accept-charset"]?.split(/[\s,]+/).map(charsetNamed);
  const charset = accepted?.find(Boolean) ?? page.charset;
  const fields = controls.flatMap((control): [string, string][] => {
    const { name = "", value = "" } = control.attribs;
    if (control === submitter && typeOf(control) === "image")
      return ["x", "y"].map((axis) => [name ? `${name}.${axis}` : axis, "0"]);
    if (!name) return [];
    if (control === submitter) return [[name, value]];
    if (typeOf(control) === "hidden" && name.toLowerCase() === "_charset_") return [[name, charset.toUpperCase()]];
    return valuesOf(control, controls).map((text) => [name, text.replace(/\r\n?|\n/g, "\r\n")]);
  });
  // A GET form replaces the query of its action.
  return { method: isPost ? "POST" : "GET", url: isPost ? url : url.replace(/[?#].*/, ""), fields, charset };
}

/** In the order of the page. A control's `form` attribute outranks its place. */
function controlsOf(form: Element, { root, source }: FormPage): Element[] {
  const { id } = form.attribs;
  const inside = new Set(selectCss(CONTROLS, form, false));
  const owned = (id ? selectCss(CONTROLS, root, false) : [...inside]).filter((control) =>
    control.attribs.form === undefined ? inside.has(control) : control.attribs.form === id,
  );
  if (inside.size > 0 || form.name !== "form") return owned;
  // Old pages open a form between table rows. The tree leaves it empty, but it owns the controls up to its end tag.
  const rest = source.slice((form as SourceElement).innerStart);
  return [...selectCss(CONTROLS, parseHtml(rest.split(/<\/form\s*>/i, 1)[0] ?? "", "table").root, false), ...owned];
}

/** By itself, or by a fieldset or an optgroup around it. A fieldset spares what is in its first legend. */
function isDisabled(element: Element): boolean {
  for (let inner = element; inner.parent && isElement(inner.parent); inner = inner.parent) {
    const { name, attribs, children } = inner.parent;
    if (name === "datalist") return true;
    if (attribs.disabled === undefined || !/^(fieldset|optgroup)$/.test(name)) continue;
    if (inner !== children.find((child) => isElement(child) && child.name === "legend")) return true;
  }
  return element.attribs.disabled !== undefined;
}

function typeOf({ name, attribs }: Element): string {
  const type = attribs.type?.toLowerCase();
  if (name === "button") return type === "button" || type === "reset" ? type : "submit";
  return name === "input" ? (type ?? "text") : name;
}

const isChecked = ({ attribs }: Element): boolean => attribs.checked !== undefined;

function valuesOf(control: Element, controls: Element[]): string[] {
  const { attribs, children } = control;
  switch (typeOf(control)) {
    case "submit":
    case "button":
    case "image":
    case "reset":
    case "file":
      return [];
    case "checkbox":
      return isChecked(control) ? [attribs.value ?? "on"] : [];
    case "radio": {
      const isRival = (other: Element): boolean =>
        other.attribs.name === attribs.name && isChecked(other) && typeOf(other) === "radio";
      return isChecked(control) && controls.findLast(isRival) === control ? [attribs.value ?? "on"] : [];
    }
    case "textarea":
      return [textContent(children)];
    case "select":
      return chosenOptions(control).map((option) => option.attribs.value ?? textOfNode(option));
    case "hidden":
      return [attribs.value ?? ""];
    default:
      return [attribs.value?.replace(/[\r\n]/g, "") ?? ""];
  }
}

function chosenOptions(select: Element): Element[] {
  const options = selectCss("option", select, false);
  const selected = options.filter(({ attribs }) => attribs.selected !== undefined);
  const enabled = (some: Element[]): Element[] => some.filter((option) => !isDisabled(option));
  if (select.attribs.multiple !== undefined) return enabled(selected);
  // Only a drop-down list chooses by itself.
  return selected.length > 0 || Number(select.attribs.size) > 1
    ? enabled(selected.slice(-1))
    : enabled(options).slice(0, 1);
}
