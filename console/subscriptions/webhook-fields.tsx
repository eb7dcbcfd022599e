import type { VNode } from "preact";
import type { EventType, Webhook } from "../../services/subscriptions/subscription.ts";
import { t } from "../lib/text.ts";
import { type Entered, Field } from "../ui/form.tsx";

export type Follows = "task" | "search" | "runs";

const events = (): Record<EventType, [text: string, offeredTo: Follows[], usualFor?: Follows]> => ({
  "record.new": [t("A record is new", "有新记录"), ["task"], "task"],
  "record.changed": [t("A record has changed", "记录有变化"), ["task"]],
  "record.missing": [t("A record is missing", "记录已消失"), ["task"]],
  "search.match": [t("A new document matches", "有新的匹配文档"), ["search"], "search"],
  "run.failed": [t("A run has failed", "运行失败"), ["task", "runs"], "runs"],
  "run.drift": [t("A run has drifted", "运行出现数据漂移"), ["task", "runs"], "runs"],
});

export function webhookIn(entered: Entered): Webhook | null {
  const url = entered("webhook").trim();
  if (url === "") return null;
  const chosen = (Object.keys(events()) as EventType[]).filter((type) => entered(type) !== "");
  if (chosen.length === 0) throw new Error(t("Choose when the webhook is called.", "请选择何时调用 Webhook。"));
  return { url, events: chosen };
}

export function WebhookFields({ follows, webhook }: { follows: Follows; webhook?: Webhook | null }): VNode {
  const offered = Object.entries(events()).filter(([, [, offeredTo]]) => offeredTo.includes(follows));
  return (
    <>
      <Field
        label={t("Webhook (optional)", "Webhook（可选）")}
        hint={t("Each call is signed.", "每次调用都附带签名。")}
      >
        <input name="webhook" type="url" placeholder="https://" defaultValue={webhook?.url} />
      </Field>
      <div class="stack close" role="group" aria-label={t("Call it when", "调用时机")}>
        {offered.map(([type, [text, , usualFor]]) => (
          <label key={type} class="check">
            <input
              name={type}
              type="checkbox"
              defaultChecked={webhook?.events.includes(type as EventType) ?? usualFor === follows}
            />
            {text}
          </label>
        ))}
      </div>
    </>
  );
}
