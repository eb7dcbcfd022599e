import type { VNode } from "preact";
import { translate } from "../../messages/translate.ts";
import type { ProblemPage, TaskDetail } from "../../services/tasks/schemas.ts";
import { path } from "../lib/api.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { OutsideLink } from "../ui/layout.tsx";
import { usePages } from "../ui/pager.tsx";
import { Badge, Empty, Loaded, type Tone } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { startTask } from "./status.tsx";

const kinds = (): Record<ProblemPage["items"][number]["kind"], [Tone, string]> => ({
  page: ["bad", t("Page", "页面")],
  record: ["bad", t("Record", "记录")],
  gone: ["plain", t("Gone", "已不存在")],
  forbidden: ["plain", t("robots.txt", "robots.txt 禁止")],
});

export function Failures({ task, run }: { task: TaskDetail; run: number | undefined }): VNode {
  const page = usePages<ProblemPage>(run === undefined ? undefined : path`runs/${run}/problems`);
  const { id, lastRun, state } = task;
  const mayRetry = useRole("editor") && state === "idle" && lastRun?.status === "failed" && lastRun.run === run;
  if (run === undefined || page.data?.total === 0)
    return <Empty icon="check" title={t("Nothing has failed", "没有失败项")} />;
  return (
    <>
      <div class="row">
        <span class="muted grow">{t(`In run ${run}`, `第 ${run} 次运行`)}</span>
        {mayRetry && (
          <Button icon="retry" onClick={() => startTask(id, "retry")}>
            {t("Retry the failures", "重试失败项")}
          </Button>
        )}
      </div>
      <Loaded from={page}>
        {({ items }) => (
          <Table
            stacks
            label={t("Failures", "失败列表")}
            rows={items}
            columns={[
              {
                title: t("Kind", "类型"),
                kind: "tight",
                cell: ({ kind }) => <Badge tone={kinds()[kind][0]}>{kinds()[kind][1]}</Badge>,
              },
              { title: t("Filter", "过滤器"), kind: "tight", cell: ({ filter }) => filter },
              { title: t("Address", "网址"), kind: "long", cell: ({ url }) => <OutsideLink url={url} /> },
              { title: t("Cause", "原因"), kind: "long", cell: ({ message }) => translate(message) },
            ]}
          />
        )}
      </Loaded>
      {page.pager}
    </>
  );
}
