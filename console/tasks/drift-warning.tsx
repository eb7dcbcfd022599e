import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RepairReport } from "../../authoring/repair/report.ts";
import { translate } from "../../messages/translate.ts";
import type { TaskDetail } from "../../services/tasks/schemas.ts";
import { path, send } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";
import { Quoting } from "../ui/layout.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Table, valueColumn } from "../ui/table.tsx";
import { toast } from "../ui/toasts.tsx";
import { startTask } from "./status.tsx";

const ROWS_SHOWN = 5;

export function DriftWarning({ task: { id, drift } }: { task: TaskDetail }): VNode {
  const [isRepairing, setRepairing] = useState(false);
  const acceptAsNormal = async (): Promise<void> => {
    await send("POST", path`tasks/${id}/drift/accept`);
    toast(t("The next run sets the new normal", "下次运行的结果将作为新的基准"));
  };
  const actions = (
    <div class="row">
      {useRole("editor") && <Button onClick={acceptAsNormal}>{t("This is normal", "这是正常情况")}</Button>}
      {useRole("admin") && (
        <Button kind="primary" onClick={() => setRepairing(true)}>
          {t("Propose a repair", "查看修复建议")}
        </Button>
      )}
    </div>
  );
  return (
    <>
      <Notice tone="warn" action={actions}>
        <strong>{t("The site may have changed.", "网站可能已改版。")}</strong>
        {drift.map(({ message }) => (
          <div key={message}>{translate(message)}</div>
        ))}
      </Notice>
      {isRepairing && <Repair task={id} onClose={() => setRepairing(false)} />}
    </>
  );
}

function Repair({ task, onClose }: { task: string; onClose: () => void }): VNode {
  const repair = useResource(task, (signal) =>
    send<RepairReport & { proposal?: string }>("POST", path`tasks/${task}/repair`, undefined, signal),
  );
  const accept = async (): Promise<void> => {
    await send("POST", path`tasks/${task}/repair/accept`, { proposal: repair.data?.proposal });
    onClose();
    toast(t("The rule is repaired", "规则已修复"));
    // A run that is going on already is no reason to take the repair back.
    await startTask(task).catch((error: unknown) => toast((error as Error).message, "bad"));
  };
  return (
    <Dialog wide title={t("The proposed repair", "修复建议")} onClose={onClose}>
      <Loaded from={repair}>
        {({ changes, abstentions, diff, trial, proposal }) => (
          <>
            {abstentions.map(({ filter, part, key, reason }) => (
              <Notice tone="warn">
                <strong>{`${filter}.${key ?? part}`}</strong>: <Quoting text={translate(reason)} />
              </Notice>
            ))}
            {!proposal && <p>{t("No change can be proposed.", "没有可建议的修改。")}</p>}
            {proposal && (
              <Form submit={t("Accept and run", "接受并运行")} onSubmit={accept}>
                {changes.map(({ filter, part, key, evidence }) => (
                  <p>
                    <strong>{`${filter}.${key ?? part}`}</strong>: <Quoting text={translate(evidence)} />
                  </p>
                ))}
                <Diff diff={diff} />
                {trial.filters
                  .filter(({ id }) => changes.some(({ filter }) => filter === id))
                  .map(({ id, keys, rows }) => (
                    <Table
                      key={id}
                      label={id}
                      rows={rows.slice(0, ROWS_SHOWN)}
                      columns={keys.map((key) => valueColumn(key.id, key.type))}
                    />
                  ))}
              </Form>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Diff({ diff }: { diff: string }): VNode {
  const lines = diff
    .slice(diff.indexOf("\n@@"))
    .trim()
    .split("\n")
    .slice(1)
    .filter((line) => !line.startsWith("\\"));
  return (
    <pre class="diff" role="region" aria-label={t("The change to the rule", "规则的改动")} tabIndex={0}>
      {lines.map((line) =>
        line.startsWith("+") ? <ins>{line}</ins> : line.startsWith("-") ? <del>{line}</del> : <span>{line}</span>,
      )}
    </pre>
  );
}
