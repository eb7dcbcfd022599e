import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { path, send } from "../lib/api.ts";
import { SessionContext } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { NewPassword, newPasswordIn } from "../shell/new-password.tsx";
import { Subscriptions } from "../subscriptions/subscriptions.tsx";
import { type Entered, Field, Form } from "../ui/form.tsx";
import { Card, Page } from "../ui/layout.tsx";
import { Badge } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import { roleNames } from "./roles.ts";
import { Tokens } from "./tokens.tsx";

export default function Account(): VNode {
  const { user, version } = useContext(SessionContext);
  const changePassword = async (entered: Entered, form: HTMLFormElement): Promise<void> => {
    await send("PUT", path`session/password`, { current: entered("current"), password: newPasswordIn(entered) });
    form.reset();
    toast(t("The password is changed", "密码已修改"));
  };
  return (
    <Page title={user?.name ?? ""} note={user && <Badge tone="info">{roleNames()[user.role]}</Badge>}>
      <Subscriptions />
      <Tokens />
      <Card title={t("Password", "密码")}>
        <Form submit={t("Change the password", "修改密码")} onSubmit={changePassword}>
          <div class="fields">
            <Field label={t("Present password", "当前密码")}>
              <input name="current" type="password" required autoComplete="current-password" />
            </Field>
            <NewPassword />
          </div>
        </Form>
      </Card>
      <small>Sluicebox {version}</small>
    </Page>
  );
}
