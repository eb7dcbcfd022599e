import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SubscriptionAnswer } from "../../app/server/parts/subscriptions/schemas.ts";
import { get, path, send } from "../lib/api.ts";
import { changesIn, withAdviceOnConflict } from "../lib/conflicts.ts";
import { useRole } from "../lib/session.ts";
import { counted, t } from "../lib/text.ts";
import { confirmed, Dialog } from "../ui/dialog.tsx";
import { type Entered, Field, Form } from "../ui/form.tsx";
import { WebhookFields, webhookIn } from "./webhook-fields.tsx";

interface EditProps {
  opened: SubscriptionAnswer;
  onSave: () => void;
  onClose: () => void;
}

export function EditSubscription({ opened, onSave, onClose }: EditProps): VNode {
  const { id, name, task, search, webhook } = opened;
  const isEditor = useRole("editor");
  const [revision, setRevision] = useState(opened.revision);
  const address = path`subscriptions/${id}`;
  const save = async (entered: Entered): Promise<void> => {
    const seen = { name, webhook: webhook && { url: webhook.url, events: webhook.events } };
    const changes = changesIn(
      { name: entered("name").trim(), webhook: isEditor ? webhookIn(entered) : seen.webhook },
      seen,
    );
    const waiting = changes.webhook === null ? (webhook?.pending ?? 0) + (webhook?.failed ?? 0) : 0;
    const loss = counted(waiting, "delivery", "个推送", "deliveries") + t(" will never be sent.", "将不再发送。");
    if (waiting > 0 && !(await confirmed(t("Remove the webhook?", "删除 Webhook？"), loss, t("Remove", "删除"))))
      return;
    const renew = entered("renew") ? ["secret"] : undefined;
    await send("PATCH", address, { ...changes, renew, revision }).catch(async (error: unknown) => {
      const now = await get<SubscriptionAnswer>(address);
      setRevision(now.revision);
      const theirs = [now.name, now.webhook?.url ?? [], now.webhook?.events ?? []].flat().join(", ");
      throw withAdviceOnConflict(error, t(`Someone else has changed it to: ${theirs}`, `其他人已将其改为：${theirs}`));
    });
    onSave();
    onClose();
  };
  return (
    <Dialog title={t("Edit the subscription", "编辑订阅")} onClose={onClose}>
      <Form submit={t("Save", "保存")} onSubmit={save}>
        <Field label={t("Name", "名称")}>
          <input name="name" required maxLength={200} defaultValue={name} />
        </Field>
        {isEditor && <WebhookFields follows={search ? "search" : task === null ? "runs" : "task"} webhook={webhook} />}
        {isEditor && webhook && (
          <label class="check">
            <input name="renew" type="checkbox" />
            {t("Replace its signing secret", "更换签名密钥")}
          </label>
        )}
      </Form>
    </Dialog>
  );
}
