import type { VNode } from "preact";
import type { DiscoveryEntry } from "../../services/discovery/discoveries.ts";
import type { TaskList } from "../../services/tasks/schemas.ts";
import { path, send } from "../lib/api.ts";
import { href, type Place } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { counted, t } from "../lib/text.ts";
import { TaskBadge } from "../tasks/status.tsx";
import { Button } from "../ui/button.tsx";
import { confirmed } from "../ui/dialog.tsx";
import { Card, Page, When } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { StartDiscovery } from "./start.tsx";

const REFRESH_MS = 3000;

export default function Discovery({ query }: Place): VNode {
  return (
    <Page title={t("Discovery", "主题发现")}>
      <StartDiscovery library={query.get("library") ?? ""} />
      <Discoveries />
    </Page>
  );
}

function Discoveries(): VNode {
  const list = useGet<{ items: DiscoveryEntry[] }>(path`discovery`, {}, { refreshMs: REFRESH_MS });
  const tasks = useGet<TaskList>(path`tasks`, {}, { refreshMs: REFRESH_MS }).data?.items ?? [];
  const badgeOf = ({ task }: DiscoveryEntry): VNode | undefined => {
    const status = tasks.find(({ id }) => id === task);
    return status && <TaskBadge task={status} />;
  };
  const discard = async ({ task, records }: DiscoveryEntry): Promise<void> => {
    const consequence =
      t("Its rule goes, with its ", "其规则将被删除，连同 ") + counted(records, "record", "条记录") + t(".", "。");
    if (await confirmed(t(`Discard “${task}”?`, `丢弃“${task}”？`), consequence, t("Discard", "丢弃")))
      await send("DELETE", path`discovery/${task}`).finally(list.reload);
  };
  const actions = (entry: DiscoveryEntry): VNode | undefined =>
    entry.expiresAt === null ? undefined : (
      <>
        <Button
          label={`${t("Keep", "保留")} ${entry.task}`}
          onClick={() => send("POST", path`discovery/${entry.task}/keep`).finally(list.reload)}
        >
          {t("Keep", "保留")}
        </Button>
        <Button
          kind="quiet"
          icon="trash"
          label={`${t("Discard", "丢弃")} ${entry.task}`}
          onClick={() => discard(entry)}
        />
      </>
    );
  return (
    <Card title={t("Earlier discoveries", "以往的发现")}>
      <Loaded from={list}>
        {({ items }) => (
          <Table
            stacks
            label={t("Discoveries", "发现列表")}
            empty={t("There are none yet.", "还没有发现任务。")}
            rows={items}
            keyOf={({ task }) => task}
            columns={[
              { title: t("Task", "任务"), cell: ({ task }) => <a href={href(["tasks", task])}>{task}</a> },
              { title: t("Keywords", "关键词"), kind: "clip", cell: ({ keywords }) => keywords.join(", ") },
              { title: t("Health", "状态"), cell: badgeOf },
              {
                title: t("Found", "结果"),
                cell: ({ task, records }) => (
                  <a href={href(["tasks", task, "records"])}>{counted(records, "record", "条记录")}</a>
                ),
              },
              { title: t("Started by", "发起人"), cell: ({ by }) => by },
              {
                title: t("Discarded", "到期丢弃"),
                cell: ({ expiresAt }) => (expiresAt ? <When time={expiresAt} /> : t("Never", "永久保留")),
              },
              { title: "", kind: "actions", cell: actions },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
