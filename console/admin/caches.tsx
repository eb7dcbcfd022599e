import type { VNode } from "preact";
import type { LoggedQuery } from "../../search/store/usage.ts";
import { path, send } from "../lib/api.ts";
import { useGet } from "../lib/resource.ts";
import { formatBytes, formatNumber, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { confirmed } from "../ui/dialog.tsx";
import { Switch } from "../ui/form.tsx";
import { Card } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { attempt } from "../ui/toasts.tsx";

export function Caches(): VNode {
  return (
    <>
      <div class="columns">
        <Cache
          address={path`trials/cache`}
          title={t("Trial pages", "试运行页面")}
          hint={t("Pages that the workbench has fetched, to try rules on.", "工作台为试运行规则而抓取的页面。")}
        />
        <Cache
          address={path`previews/cache`}
          title={t("Converted files", "已转换的文件")}
          hint={t(
            "Video, audio and Office files, as browsers can show them.",
            "转换为浏览器可显示格式的音视频和 Office 文件。",
          )}
        />
      </div>
      <QueryLog />
    </>
  );
}

function Cache({ address, title, hint }: { address: string; title: string; hint: string }): VNode {
  const size = useGet<{ bytes: number }>(address);
  return (
    <Card title={title} hint={hint}>
      <Loaded from={size}>
        {({ bytes }) => (
          <div class="row">
            <strong class="grow">{formatBytes(bytes)}</strong>
            <Button icon="trash" disabled={bytes === 0} onClick={() => send("DELETE", address).then(size.reload)}>
              {t("Clear", "清空")}
            </Button>
          </div>
        )}
      </Loaded>
    </Card>
  );
}

function QueryLog(): VNode {
  const address = path`index/log`;
  const log = useGet<{ logging: boolean; queries: LoggedQuery[] }>(address);
  const forget = async (): Promise<void> => {
    const consequence = t(
      "Suggestions and ranking lose what they learnt from them.",
      "搜索建议和排序将不再参考这些记录。",
    );
    if (
      await confirmed(t("Forget all queries and clicks?", "清除所有查询和点击记录？"), consequence, t("Forget", "清除"))
    )
      await send("DELETE", address).then(log.reload);
  };
  return (
    <Card
      title={t("The commonest queries", "热门查询")}
      hint={t(
        "What signed-in users have asked, as it was searched for. Visitors are not recorded. Results are counted without filters.",
        "已登录用户的查询，按实际搜索的词统计；不记录访客。结果数不受筛选条件影响。",
      )}
      actions={
        <Button icon="trash" onClick={forget}>
          {t("Forget", "清除")}
        </Button>
      }
    >
      <Loaded from={log}>
        {({ logging, queries }) => (
          <>
            <Switch
              label={t("Record queries and clicks", "记录查询和点击")}
              checked={logging}
              onChange={(isOn) => attempt(() => send("PUT", address, { logging: isOn }).finally(log.reload))}
            />
            <Table
              label={t("Queries", "查询列表")}
              empty={t("No query is recorded.", "没有查询记录。")}
              rows={queries}
              columns={[
                { title: t("Query", "查询"), cell: ({ query }) => query },
                { title: t("Asked", "次数"), kind: "number", cell: ({ count }) => formatNumber(count) },
                { title: t("Results", "结果数"), kind: "number", cell: ({ hits }) => formatNumber(hits) },
              ]}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}
