import type { VNode } from "preact";
import { translate } from "../../messages/translate.ts";
import type { ProblemPage, TaskDetail } from "../../services/tasks/schemas.ts";
import { path, send } from "../lib/api.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { confirmed } from "../ui/dialog.tsx";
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

/** What `--accept-drift` is to the command, which the cause of such a failure names. */
async function acceptSuspectPages(task: string): Promise<void> {
  const consequence = t(
    "The task runs again and takes its pages as they now are, even where its keys find nothing. Do this only if the site has changed, and they are no captchas or notices.",
    "任务将重新运行，并按页面现在的样子接收，即使字段没有匹配结果。仅当网站确已改版、这些页面不是验证码或公告页时才应这样做。",
  );
  const title = t("Take the suspect pages as normal?", "把可疑页面视为正常？");
  if (!(await confirmed(title, consequence, t("Accept and run", "接受并运行")))) return;
  await send("POST", path`tasks/${task}/drift/accept`);
  await startTask(task);
}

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
        {mayRetry && page.data?.items.some(({ code }) => code === "suspect") && (
          <Button onClick={() => acceptSuspectPages(id)}>
            {t("The suspect pages are normal", "可疑页面是正常的")}
          </Button>
        )}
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
