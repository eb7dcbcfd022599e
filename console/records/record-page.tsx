import type { VNode } from "preact";
import type { PreviewAnswer } from "../../services/previews/preview.ts";
import type { ChangePage } from "../../services/tasks/schemas.ts";
import { ApiError, path } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { t } from "../lib/text.ts";
import { BackButton, Parts } from "../previews/preview.tsx";
import { Card, Page } from "../ui/layout.tsx";
import { usePages } from "../ui/pager.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { ChangeList } from "./change-list.tsx";

/** A published record as it is now, and how it came to be so. */
export function RecordPage({ task, hashcode }: { task: string; hashcode: string }): VNode {
  const preview = useGet<PreviewAnswer>(path`previews`, { id: hashcode });
  const history = usePages<ChangePage>(path`tasks/${task}/records/${hashcode}/history`, { limit: 20 });
  const isGone = preview.error instanceof ApiError && preview.error.status === 404;
  return (
    <Page
      title={preview.data?.title ?? t("Record", "记录")}
      above={<a href={href(["tasks", task, "records"])}>{task}</a>}
      actions={<BackButton />}
    >
      {isGone ? (
        <Notice tone="warn">{t("This record is no longer published.", "这条记录已不再发布。")}</Notice>
      ) : (
        <Loaded from={preview}>{(data) => <Parts id={hashcode} preview={data} />}</Loaded>
      )}
      <Card title={t("History", "历史")}>
        <Loaded from={history}>
          {(page) => <ChangeList page={page} empty={t("No change of it is kept.", "没有保留它的变更记录。")} />}
        </Loaded>
        {history.pager}
      </Card>
    </Page>
  );
}
