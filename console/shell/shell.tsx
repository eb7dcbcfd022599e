import type { VNode } from "preact";
import { useContext, useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { path, send } from "../lib/api.ts";
import { go, href, type Place } from "../lib/location.ts";
import { useResource } from "../lib/resource.ts";
import { hasRole, SessionContext } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/layout.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { Brand } from "./brand.tsx";
import { type Screen, screens } from "./screens.ts";

/** These only lead in. Whoever is in already goes on to the first screen. */
const ENTRANCES = [undefined, "setup", "sign-in"];

export function Shell({ place, preferenceButtons }: { place: Place; preferenceButtons: VNode }): VNode {
  const { user, reload } = useContext(SessionContext);
  const main = useRef<HTMLElement>(null);
  const allowed = screens().filter(({ id, role }) => id === "search" || hasRole(user, role));
  const [first] = place.segments;
  const current = allowed.find(({ id }) => id === first);
  const home = allowed[0]?.id ?? "";
  useLayoutEffect(() => {
    if (ENTRANCES.includes(first)) go(href([home]), { replace: true });
    else scrollTo(0, 0);
  }, [first, home]);

  const signOut = async (): Promise<void> => {
    await send("DELETE", path`session`);
    reload();
  };
  return (
    <div class="shell">
      <header class="sidebar">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          {t("Skip to the content", "跳到正文")}
        </button>
        <Brand />
        <nav aria-label={t("Main", "主导航")}>
          {allowed.map(
            ({ id, icon, title }) =>
              icon && (
                <a key={id} href={href([id])} aria-current={id === first ? "page" : undefined}>
                  <Icon name={icon} />
                  {title}
                </a>
              ),
          )}
        </nav>
        <div class="personal">
          <a class={`button quiet account ${user ? "known" : ""}`} href={href([user ? "account" : "sign-in"])}>
            <Icon name="user" />
            <span>{user?.name ?? t("Sign in", "登录")}</span>
          </a>
          {preferenceButtons}
          {user && <Button kind="quiet" icon="leave" label={t("Sign out", "退出登录")} onClick={signOut} />}
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        {current ? (
          <ScreenHolder key={first} screen={current} place={place} />
        ) : (
          !ENTRANCES.includes(first) && <Missing />
        )}
      </main>
    </div>
  );
}

function ScreenHolder({ screen, place }: { screen: Screen; place: Place }): VNode {
  const code = useResource(screen.id, screen.load);
  const [fault] = useErrorBoundary() as [Error | undefined, () => void];
  // A screen's script is gone while the server is, and for good once the server has been updated.
  const reason = code.error
    ? t("the server is away, or has been updated.", "服务器无法连接，或已更新。")
    : fault?.message;
  if (reason === undefined) return <Loaded from={code}>{({ default: Content }) => <Content {...place} />}</Loaded>;
  return (
    <Page title={screen.title}>
      <Notice tone="bad" action={<Button onClick={() => location.reload()}>{t("Reload", "重新加载")}</Button>}>
        {t("This screen could not be shown: ", "无法显示此页面：")}
        {reason}
      </Notice>
    </Page>
  );
}

function Missing(): VNode {
  return (
    <Page title={t("Not found", "页面不存在")}>
      <Empty
        icon="warning"
        title={t("There is no such page, or your role may not see it", "页面不存在，或你的角色无权查看")}
      >
        <a href="#/">{t("Go to the start", "返回首页")}</a>
      </Empty>
    </Page>
  );
}
