import type { VNode } from "preact";
import type { ChangePage, TaskDetail } from "../../services/tasks/schemas.ts";
import { path } from "../lib/api.ts";
import { go, href } from "../lib/location.ts";
import { formatTime, t } from "../lib/text.ts";
import { Choice } from "../ui/form.tsx";
import { usePages } from "../ui/pager.tsx";
import { Loaded } from "../ui/states.tsx";
import { ChangeList, changeNames } from "./change-list.tsx";
import { DatabaseChoice } from "./database-choice.tsx";

export function Changes({ task, query }: { task: TaskDetail; query: URLSearchParams }): VNode {
  const view = { database: query.get("database"), change: query.get("change") ?? "", run: query.get("run") ?? "" };
  const page = usePages<ChangePage>(path`tasks/${task.id}/changes`, view);
  const change = (changes: Partial<typeof view>): void =>
    go(href(["tasks", task.id, "changes"], { ...view, ...changes }));
  const kinds = Object.entries(changeNames()).map(([kind, [, text]]) => [kind, text] as const);
  const runs = task.recentRuns.map(
    ({ run, startedAt }) => [run, `${t("Run", "运行")} ${run} · ${formatTime(startedAt)}`] as const,
  );
  return (
    <>
      <div class="row">
        <Choice<string>
          label={t("Kind of change", "变更类型")}
          options={{ "": t("All changes", "全部变更"), ...Object.fromEntries(kinds) }}
          value={view.change}
          onChange={(chosen) => change({ change: chosen })}
        />
        <Choice<string>
          label={t("Which run", "哪次运行")}
          options={{
            [view.run]: `${t("Run", "运行")} ${view.run}`,
            ...Object.fromEntries(runs),
            "": t("All runs", "全部运行"),
          }}
          value={view.run}
          onChange={(run) => change({ run })}
        />
        <DatabaseChoice task={task} chosen={view.database} onChoose={(database) => change({ database })} />
      </div>
      <Loaded from={page}>
        {(data) => (
          <ChangeList page={data} task={task.id} empty={t("There are no such changes.", "没有这样的变更。")} />
        )}
      </Loaded>
      {page.pager}
    </>
  );
}
