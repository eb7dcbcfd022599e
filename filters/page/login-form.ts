import type { Page } from "../../engine/contracts/fetcher.ts";
import type { FormSubmission } from "../../engine/web/address.ts";
import { readForm } from "../html/forms.ts";
import { OpenPage } from "./open-page.ts";

/** A login form as it is sent when Enter is pressed, that is, with its first button. */
export function readLoginForm(source: Page, selector: string | undefined): FormSubmission | undefined {
  const page = new OpenPage(source);
  const form = readForm(
    { ...page.piece.anchor.tree, url: page.url, charset: page.charset, resolve: page.resolve },
    selector,
  );
  return form && { ...form, fields: form.button ? [...form.fields, form.button] : form.fields };
}
