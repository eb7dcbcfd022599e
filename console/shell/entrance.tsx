import type { VNode } from "preact";
import { useContext, useEffect } from "preact/hooks";
import { path, send } from "../lib/api.ts";
import { go, type Place } from "../lib/location.ts";
import { SessionContext } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { type Entered, Field, Form } from "../ui/form.tsx";
import { Brand } from "./brand.tsx";
import { NewPassword, newPasswordIn } from "./new-password.tsx";

/** Setting up and signing in. The address stays, so a bookmark leads where it should afterwards. */
export function Entrance({ place, preferenceButtons }: { place: Place; preferenceButtons: VNode }): VNode {
  const { needsSetup, reload } = useContext(SessionContext);
  const token = place.query.get("token");
  const title = needsSetup ? t("Set up Sluicebox", "初始化 Sluicebox") : t("Sign in", "登录");
  useEffect(() => void (document.title = title), [title]);

  const setUp = async (entered: Entered): Promise<void> => {
    await send("POST", path`setup`, { token, name: entered("name"), password: newPasswordIn(entered) });
    go("#/", { replace: true });
    reload();
  };

  return (
    <main class="entrance">
      <Brand />
      <div class="card">
        <h1>{title}</h1>
        {!needsSetup ? (
          <SignIn onDone={reload} />
        ) : token ? (
          <Form submit={t("Create the account", "创建账户")} onSubmit={setUp}>
            <p class="muted">{t("The first account is an administrator.", "第一个账户将成为管理员。")}</p>
            <UserName />
            <NewPassword />
          </Form>
        ) : (
          <p>
            {t(
              "There is no account yet. Open the set-up link that the server printed when it started.",
              "还没有任何账户。请打开服务器启动时输出的初始化链接。",
            )}
          </p>
        )}
      </div>
      <div class="row">{preferenceButtons}</div>
    </main>
  );
}

export function SignIn({ name, onDone }: { name?: string; onDone: () => void }): VNode {
  const signIn = async (entered: Entered): Promise<void> => {
    await send("POST", path`session`, { name: entered("name"), password: entered("password") });
    onDone();
  };
  return (
    <Form submit={t("Sign in", "登录")} onSubmit={signIn}>
      <UserName name={name} />
      <Field label={t("Password", "密码")}>
        <input name="password" type="password" required autoComplete="current-password" />
      </Field>
    </Form>
  );
}

function UserName({ name }: { name?: string }): VNode {
  return (
    <Field label={t("User name", "用户名")}>
      <input name="name" required autoComplete="username" autoCapitalize="none" defaultValue={name} ref={focusOnce} />
    </Field>
  );
}

function focusOnce(input: HTMLInputElement | null): void {
  input?.focus();
}
