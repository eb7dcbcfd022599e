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
import { Notice } from "../ui/states.tsx";
import { Addresses, FeedAddresses } from "./addresses.tsx";
import { WebhookFields, webhookIn } from "./webhook-fields.tsx";

type Subject = { task: string } | { search: { q: string } & Record<string, string | string[] | undefined> };

/** `respelled` is the search whose results are in view in place of the typed one's. */
export function SubscribeButton({ to, respelled }: { to: Subject; respelled?: string }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon="feed" onClick={() => setOpen(true)}>
        {t("Subscribe", "订阅")}
      </Button>
      {isOpen && (
        <Dialog title={t("Subscribe", "订阅")} onClose={() => setOpen(false)}>
          {respelled !== undefined && "search" in to && (
            <Notice tone="info">
              {t(
                `This follows “${to.search.q}”, as you typed it. The results in view are those of “${respelled}”.`,
                `订阅的是你输入的“${to.search.q}”；当前显示的是“${respelled}”的结果。`,
              )}
            </Notice>
          )}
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
    return (
      <>
        <p class="muted">
          {t("These feeds have the newest results, by date.", "这些订阅源按日期提供最新的搜索结果。")}
        </p>
        <FeedAddresses feeds={{ atom: feed("atom"), rss: feed("rss"), json: feed("json") }} />
      </>
    );
  }
  if (made)
    return (
      <>
        <Addresses subscription={made} />
        <a href={href(["account"])}>{t("All your subscriptions", "查看全部订阅")}</a>
      </>
    );
  const subscribe = async (entered: Entered): Promise<void> => {
    const webhook = webhookIn(entered) ?? undefined;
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
      {hasRole(user, "editor") && <WebhookFields follows={"task" in to ? "task" : "search"} />}
    </Form>
  );
}
