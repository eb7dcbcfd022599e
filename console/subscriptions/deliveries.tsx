import type { VNode } from "preact";
import type { DeliveryPageAnswer, SubscriptionAnswer } from "../../app/server/parts/subscriptions/schemas.ts";
import { translate } from "../../messages/translate.ts";
import { path, send } from "../lib/api.ts";
import { formatNumber, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { When } from "../ui/layout.tsx";
import { usePages } from "../ui/pager.tsx";
import { Badge, Loaded, Notice } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";

const REFRESH_MS = 2000;

type Delivery = DeliveryPageAnswer["items"][number];

export function WebhookBadges({
  subscription: { webhook, paused },
}: {
  subscription: SubscriptionAnswer;
}): VNode | null {
  if (!webhook) return null;
  const [pending, failed] = [formatNumber(webhook.pending), formatNumber(webhook.failed)];
  return (
    <>
      {paused && <Badge tone="warn">{t("Paused", "已暂停")}</Badge>}
      {webhook.pending > 0 && <Badge tone="info">{t(`${pending} waiting`, `${pending} 个等待中`)}</Badge>}
      {webhook.failed > 0 && <Badge tone="bad">{t(`${failed} failed`, `${failed} 个失败`)}</Badge>}
    </>
  );
}

export function Deliveries({
  subscription,
  onChange,
}: {
  subscription: SubscriptionAnswer;
  onChange: () => void;
}): VNode {
  const { id, paused, pausedBy } = subscription;
  const address = path`subscriptions/${id}`;
  const page = usePages<DeliveryPageAnswer>(`${address}/deliveries`, { limit: 10 }, { refreshMs: REFRESH_MS });
  const changed = (): void => [page.reload, onChange].forEach((tell) => tell());
  const pause = (isPaused: boolean) => () => send("PATCH", address, { paused: isPaused }).then(changed);
  const nextAttempt = ({ nextAttemptAt }: Delivery): VNode | string =>
    nextAttemptAt && paused ? t("After the pause", "恢复之后") : <When time={nextAttemptAt} />;
  return (
    <>
      {paused && (
        <Notice
          tone="warn"
          action={
            <Button icon="play" onClick={pause(false)}>
              {t("Resume", "恢复")}
            </Button>
          }
        >
          {pausedBy === "receiver"
            ? t(
                "The receiver answered 410 Gone, so the webhook is paused. Its deliveries wait.",
                "接收方返回了 410 Gone，Webhook 已暂停，推送正在等待。",
              )
            : t("The webhook is paused. Its deliveries wait.", "Webhook 已暂停，推送正在等待。")}
        </Notice>
      )}
      <div class="row">
        <h3 class="grow">{t("Deliveries", "推送")}</h3>
        <Button onClick={() => send("POST", `${address}/test`).then(changed)}>{t("Send a test", "发送测试")}</Button>
        <Button icon="retry" onClick={() => send("POST", `${address}/retry`).then(changed)}>
          {t("Retry now", "立即重试")}
        </Button>
        {!paused && (
          <Button icon="pause" onClick={pause(true)}>
            {t("Pause", "暂停")}
          </Button>
        )}
      </div>
      <Loaded from={page}>
        {({ items }) => (
          <Table
            stacks
            label={t("Deliveries", "推送列表")}
            empty={t("Nothing has been sent yet.", "还没有推送。")}
            rows={items}
            keyOf={(delivery) => delivery.id}
            columns={[
              { title: t("Time", "时间"), kind: "tight", cell: ({ createdAt }) => <When time={createdAt} /> },
              { title: t("Event", "事件"), cell: ({ type }) => <code>{type}</code> },
              { title: t("Status", "状态"), cell: (delivery) => <StatusBadge delivery={delivery} /> },
              { title: t("Attempts", "尝试次数"), kind: "number", cell: ({ attempts }) => attempts },
              {
                title: t("Last answer", "最近响应"),
                kind: "long",
                cell: ({ outcome }) => outcome && translate(outcome),
              },
              { title: t("Next attempt", "下次尝试"), kind: "tight", cell: nextAttempt },
            ]}
          />
        )}
      </Loaded>
      {page.pager}
    </>
  );
}

function StatusBadge({ delivery: { status, attempts } }: { delivery: Delivery }): VNode {
  if (status === "delivered") return <Badge tone="good">{t("Delivered", "已送达")}</Badge>;
  if (status === "failed") return <Badge tone="bad">{t("Failed", "失败")}</Badge>;
  return attempts > 0 ? (
    <Badge tone="warn">{t("Retrying", "等待重试")}</Badge>
  ) : (
    <Badge tone="info">{t("Waiting", "等待中")}</Badge>
  );
}
