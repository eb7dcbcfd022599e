// Works out a <login> from the form that a site shows in place of its list.
import { UsageError } from "../../engine/errors.ts";
import { selectCss } from "../../filters/html/css.ts";
import type { OpenPage } from "../../filters/page/open-page.ts";
import type { LoginDraft } from "./draft.ts";

const TYPED_IN = "input:is(:not([type]), [type=text i], [type=email i], [type=tel i], [type=password i])";

/** The names of the password's field and of the user's, which is the one before it. */
export function loginFields({ piece }: OpenPage): { user?: string; password?: string } | undefined {
  const inputs = selectCss(TYPED_IN, piece.anchor.tree.root, false);
  const at = inputs.findIndex(({ attribs }) => attribs.type?.toLowerCase() === "password");
  return at < 0 ? undefined : { user: inputs[at - 1]?.attribs.name, password: inputs[at]?.attribs.name };
}

/** Each task has its own, since the tasks of a server share one environment. */
export function passwordVariable(task: string): string {
  return `${/^[\w-]+$/.test(task) ? task.toUpperCase().replaceAll("-", "_") : "SITE"}_PASSWORD`;
}

export function draftLogin(page: OpenPage, user: string, variable: string): LoginDraft {
  const { user: userField = "", password = "" } = loginFields(page) ?? {};
  // Text from the page must not become a reference in the rule.
  const areNames = [userField, password].every((name) => name !== "" && !name.includes("${"));
  const loggedOut = ['"', "'", ""]
    .map((quote) => `name=${quote}${password}${quote}`)
    .find((written) => page.piece.source.includes(written));
  if (!areNames)
    throw new UsageError(
      "no-login-form",
      `${page.url} has no form that sends a name and a password; leave out --user, or write the <login> yourself`,
    );
  return {
    loggedOut,
    fields: [
      [userField, user],
      [password, `\${env.${variable}}`],
    ],
  };
}
