import type { Page } from "../../engine/contracts/fetcher.ts";
import type { FormSubmission } from "../../engine/web/address.ts";
import { OpenPage } from "./open-page.ts";

/** A login form as it is sent when Enter is pressed, that is, with its first button. */
export function readLoginForm(source: Page, selector: string | undefined): FormSubmission | undefined {
  return new OpenPage(source).readForm(selector, true);
}
