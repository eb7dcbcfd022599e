import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SubscriptionAnswer } from "../../app/server/parts/subscriptions/schemas.ts";
import { path, send } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { confirmed, Dialog } from "../ui/dialog.tsx";
import { Card } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Addresses, FeedAddresses } from "./addresses.tsx";
import { Deliveries, WebhookBadges } from "./deliveries.tsx";
import { EditSubscription } from "./edit-subscription.tsx";

const REFRESH_MS = 5000;

export function Subscriptions(): VNode {
  const list = useGet<{ items: SubscriptionAnswer[] }>(path`subscriptions`, {}, { refreshMs: REFRESH_MS });
  const [openId, setOpenId] = useState<string>();
  const open = list.data?.items.find(({ id }) => id === openId);
  const [editing, setEditing] = useState<SubscriptionAnswer>();
  const isEditor = useRole("editor");
  const remove = async ({ id, name }: SubscriptionAnswer): Promise<void> => {
    const consequence = t("Its feeds and its webhook stop at once.", "其订阅源和 Webhook 将立即停止。");
    if (await confirmed(t(`End “${name}”?`, `取消订阅“${name}”？`), consequence, t("End it", "取消订阅")))
      await send("DELETE", path`subscriptions/${id}`).then(list.reload);
  };
  return (
    <Card title={t("Subscriptions", "订阅")}>
      <Loaded from={list}>
        {({ items }) => (
          <Table
            stacks
            label={t("Subscriptions", "订阅列表")}
            empty={t("There are none. Subscribe from a task or a search.", "还没有订阅。可以在任务页或搜索页订阅。")}
            rows={items}
            keyOf={({ id }) => id}
            columns={[
              { title: t("Name", "名称"), cell: ({ name }) => name },
              {
                title: t("Follows", "订阅内容"),
                kind: "clip",
                cell: ({ task, search }) =>
                  !task && !search ? (
                    t("The runs of every task", "所有任务的运行")
                  ) : (
                    <a href={task ? href(["tasks", task]) : href(["search"], search ?? {})}>
                      {task ?? `“${search?.q}”`}
                    </a>
                  ),
              },
              { title: t("User", "用户"), cell: ({ user }) => user },
              {
                title: "Webhook",
                kind: "clip",
                cell: (each) => (
                  <>
                    <WebhookBadges subscription={each} /> {each.webhook?.url ?? "–"}
                  </>
                ),
              },
              {
                title: "",
                kind: "actions",
                cell: (each) => (
                  <>
                    <Button onClick={() => setOpenId(each.id)}>{t("Details", "详情")}</Button>
                    <Button label={`${t("Edit", "编辑")} ${each.name}`} onClick={() => setEditing(each)}>
                      {t("Edit", "编辑")}
                    </Button>
                    <Button
                      kind="quiet"
                      icon="trash"
                      label={`${t("End", "取消订阅")} ${each.name}`}
                      onClick={() => remove(each)}
                    />
                  </>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      {open && (
        <Dialog wide={open.webhook !== null} title={open.name} onClose={() => setOpenId(undefined)}>
          {(open.task ?? open.search) && <FeedRenewal id={open.id} />}
          <Addresses subscription={open} />
          {open.webhook && isEditor && <Deliveries subscription={open} onChange={list.reload} />}
        </Dialog>
      )}
      {editing && <EditSubscription opened={editing} onSave={list.reload} onClose={() => setEditing(undefined)} />}
    </Card>
  );
}

function FeedRenewal({ id }: { id: string }): VNode {
  const [feeds, setFeeds] = useState<SubscriptionAnswer["feeds"]>(null);
  if (feeds) return <FeedAddresses feeds={feeds} />;
  const renew = async (): Promise<void> =>
    setFeeds((await send<SubscriptionAnswer>("PATCH", path`subscriptions/${id}`, { renew: ["feeds"] })).feeds);
  return (
    <div class="row">
      <p class="muted grow">
        {t(
          "A feed's addresses are shown only once. New ones replace the old.",
          "订阅源地址只显示一次。生成新地址后，旧地址即失效。",
        )}
      </p>
      <Button onClick={renew}>{t("Make new addresses", "生成新地址")}</Button>
    </div>
  );
}
