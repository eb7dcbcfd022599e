import type { VNode } from "preact";
import type { SubscriptionAnswer } from "../../app/server/parts/subscriptions/schemas.ts";
import { t } from "../lib/text.ts";
import { Copyable } from "../ui/copyable.tsx";

export function FeedAddresses({ feeds }: { feeds: NonNullable<SubscriptionAnswer["feeds"]> }): VNode {
  return (
    <>
      <Copyable label="Atom" text={feeds.atom} />
      <Copyable label="RSS" text={feeds.rss} />
      <Copyable label="JSON Feed" text={feeds.json} />
    </>
  );
}

export function Addresses({ subscription: { feeds, webhook } }: { subscription: SubscriptionAnswer }): VNode {
  return (
    <>
      {feeds && (
        <p class="muted">
          {t(
            "These addresses are shown only once. Whoever has one can read the feed.",
            "这些地址只显示一次。任何持有地址的人都可以读取订阅源。",
          )}
        </p>
      )}
      {feeds && <FeedAddresses feeds={feeds} />}
      {webhook?.secret && (
        <Copyable label={t("The webhook's signing secret", "Webhook 签名密钥")} text={webhook.secret} />
      )}
    </>
  );
}
