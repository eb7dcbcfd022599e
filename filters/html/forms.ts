import type { Element, ParentNode } from "domhandler";
import { textContent } from "domutils";
import type { FormSubmission } from "../../engine/web/address.ts";
import { charsetNamed } from "../../engine/web/charset.ts";
import { selectCss } from "./css.ts";
import type { SourceElement } from "./nodes.ts";
import { parseHtml } from "./parse.ts";
import { textOfNode } from "./text.ts";

export interface FormPage {
  root: ParentNode;
  source: string;
  url: string;
  charset: string;
  resolve(link: string): string | null;
}

export interface Form extends FormSubmission {
  /** The first submit button's name and value, which a browser sends when Enter is pressed. */
  button?: [string, string];
}

/** Reads a form with the values that it would submit untouched. Without a selector, the one that looks like a login. */
export function readForm(page: FormPage, selector: string | undefined): Form | undefined {
  const candidates = selectCss(selector ?? "form", page.root, false);
  const asksForPassword = (form: Element): boolean =>
    controlsOf(form, page).some(({ attribs }) => attribs.type?.toLowerCase() === "password");
  const form = (selector ? undefined : candidates.find(asksForPassword)) ?? candidates[0];
  const url = form && (form.attribs.action?.trim() ? page.resolve(form.attribs.action) : page.url);
  if (!form || !url) return undefined;
  const controls = controlsOf(form, page).filter(({ attribs }) => attribs.name && attribs.disabled === undefined);
  const button = controls.find((control) => typeOf(control) === "submit")?.attribs;
  const isPost = form.attribs.method?.toLowerCase() === "post";
  return {
    method: isPost ? "POST" : "GET",
    // A GET form replaces the query of its action.
    url: isPost ? url : url.replace(/[?#].*/, ""),
    fields: controls.flatMap((control) =>
      valuesOf(control).map((value): [string, string] => [control.attribs.name ?? "", value]),
    ),
    charset: charsetNamed(form.attribs["accept-charset"]?.split(/[\s,]/)[0] ?? "") ?? page.charset,
    button: button && [button.name ?? "", button.value ?? ""],
  };
}

function controlsOf(form: Element, { root, source }: FormPage): Element[] {
  const CONTROLS = "input, select, textarea, button";
  const { id } = form.attribs;
  const attached = id ? selectCss("[form]", root, false).filter(({ attribs }) => attribs.form === id) : [];
  const inside = selectCss(CONTROLS, form, false);
  if (inside.length > 0 || form.name !== "form") return [...new Set([...inside, ...attached])];
  // Old pages open a form between table rows. The tree leaves it empty, but it owns the controls up to its end tag.
  const rest = source.slice((form as SourceElement).innerStart);
  return [...selectCss(CONTROLS, parseHtml(rest.split(/<\/form\s*>/i, 1)[0] ?? "", "table").root, false), ...attached];
}

function typeOf({ name, attribs }: Element): string {
  return name === "select" || name === "textarea"
    ? name
    : (attribs.type?.toLowerCase() ?? (name === "button" ? "submit" : "text"));
}

function valuesOf(control: Element): string[] {
  const { attribs, children } = control;
  switch (typeOf(control)) {
    case "submit":
    case "button":
    case "image":
    case "reset":
    case "file":
      return [];
    case "checkbox":
    case "radio":
      return attribs.checked === undefined ? [] : [attribs.value ?? "on"];
    case "textarea":
      return [textContent(children)];
    case "select": {
      const options = selectCss("option", control, false);
      const selected = options.filter((option) => option.attribs.selected !== undefined);
      const chosen =
        attribs.multiple !== undefined ? selected : selected.length > 0 ? selected.slice(-1) : options.slice(0, 1);
      return chosen.map((option) => option.attribs.value ?? textOfNode(option));
    }
    default:
      return [attribs.value ?? ""];
  }
}
