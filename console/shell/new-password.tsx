import type { VNode } from "preact";
import { t } from "../lib/text.ts";
import { type Entered, Field } from "../ui/form.tsx";

export function NewPassword(): VNode {
  return (
    <>
      <Field label={t("New password", "新密码")} hint={t("At least 8 characters.", "至少 8 个字符。")}>
        <input name="password" type="password" required autoComplete="new-password" />
      </Field>
      <Field label={t("The same again", "再输入一次")}>
        <input name="again" type="password" required autoComplete="new-password" />
      </Field>
    </>
  );
}

export function newPasswordIn(entered: Entered): string {
  if (entered("password") !== entered("again"))
    throw new Error(t("The two passwords differ.", "两次输入的密码不一致。"));
  return entered("password");
}
