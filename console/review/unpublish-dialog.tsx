import type { VNode } from "preact";
import { counted, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { asked, Dialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";

/** What goes and what stays. With `mayKeep`, the waiting version alone can be rejected instead. */
export function askToUnpublish(count: number, mayKeep: boolean): Promise<"unpublish" | "reject" | undefined> {
  const title = counted(count, "record", "条记录") + t(count === 1 ? " is published" : " are published", "已发布");
  return asked((answer): VNode => {
    const keep = (
      <Button onClick={() => answer("reject")}>{t("Reject, and leave it published", "仅拒绝，保持发布")}</Button>
    );
    const cancel = <Button onClick={() => answer(undefined)}>{t("Cancel", "取消")}</Button>;
    return (
      <Dialog title={title} onClose={() => answer(undefined)}>
        {" "}
        <Form
          submit={t("Unpublish", "下架")}
          isDangerous
          onSubmit={() => answer("unpublish")}
          beside={mayKeep ? keep : cancel}
        >
          <p>
            {t(
              "Unpublishing takes a record out of its table, the index, the feeds and exports.",
              "下架会把记录从数据表、索引、订阅源和导出中移除。",
            )}
          </p>
          <p class="muted">
            {t(
              "These stay: its downloaded files, its rows in the task's other databases, what subscribers have received, and what the rule's own SQL or plug-in has written, unless that handles missing records.",
              "以下内容会保留：已下载的文件、任务其他数据库中的行、订阅者已收到的内容，以及规则自己的 SQL 或插件写入的内容（除非它们处理了消失的记录）。",
            )}
          </p>
        </Form>
      </Dialog>
    );
  });
}
