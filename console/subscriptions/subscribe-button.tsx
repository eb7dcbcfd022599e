import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { SubscriptionAnswer } from "../../app/server/parts/subscriptions/schemas.ts";
import { path, send } from "../lib/api.ts";
import { href, queryString } from "../lib/location.ts";
import { hasRole, SessionContext } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { type Entered, Field, Form } from "../ui/form.tsx";
import { Addresses, FeedAddresses } from "./addresses.tsx";

type Subject = { task: string } | { search: { q: string } & Record<string, string | string[] | undefined> };

export function SubscribeButton({ to }: { to: Subject }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon="feed" onClick={() => setOpen(true)}>
        {t("Subscribe", "订阅")}
      </Button>
      {isOpen && (
        <Dialog title={t("Subscribe", "订阅")} onClose={() => setOpen(false)}>
          <Subscribing to={to} />
        </Dialog>
      )}
    </>
  );
}

function Subscribing({ to }: { to: Subject }): VNode {
  const { user } = useContext(SessionContext);
  const [made, setMade] = useState<SubscriptionAnswer>();
  if (!user && "search" in to) {
    const feed = (format: string): string =>
      new URL(`feeds/search/${format}${queryString(to.search)}`, location.href).href;
    return <FeedAddresses feeds={{ atom: feed("atom"), rss: feed("rss"), json: feed("json") }} />;
  }
  if (made)
    return (
      <>
        <Addresses subscription={made} />
        <a href={href(["account"])}>{t("All your subscriptions", "查看全部订阅")}</a>
      </>
    );
  const subscribe = async (entered: Entered): Promise<void> => {
    const events = "task" in to && entered("trouble") ? ["record.new", "run.failed", "run.drift"] : undefined;
    const webhook = entered("webhook") ? { url: entered("webhook"), events } : undefined;
    setMade(await send<SubscriptionAnswer>("POST", path`subscriptions`, { ...to, name: entered("name"), webhook }));
  };
  return (
    <Form submit={t("Subscribe", "订阅")} onSubmit={subscribe}>
      <p class="muted">
        {t("What is new comes as an Atom, RSS or JSON feed.", "新内容会以 Atom、RSS 或 JSON 订阅源提供。")}
      </p>
      <Field label={t("Name", "名称")}>
        <input name="name" required maxLength={200} defaultValue={"task" in to ? to.task : to.search.q.slice(0, 200)} />
      </Field>
      {hasRole(user, "editor") && (
        <Field
          label={t("Webhook (optional)", "Webhook（可选）")}
          hint={t("Called, with a signature, for each new match.", "每有新内容都会调用，并附带签名。")}
        >
          <input name="webhook" type="url" placeholder="https://" />
        </Field>
      )}
      {hasRole(user, "editor") && "task" in to && (
        <label class="check">
          <input name="trouble" type="checkbox" />
          {t("Call it for failed runs and drift too", "运行失败或数据漂移时也调用")}
        </label>
      )}
    </Form>
  );
}
