import type { VNode } from "preact";
import type { AuditPage, LogPage } from "../../app/server/own-routes.ts";
import { translate } from "../../messages/translate.ts";
import { path } from "../lib/api.ts";
import { go, href, type Place } from "../lib/location.ts";
import { formatTime, formatValue, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Choice } from "../ui/form.tsx";
import { Card } from "../ui/layout.tsx";
import { usePages } from "../ui/pager.tsx";
import { Badge, Loaded, type Tone } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";

const LINES_A_PAGE = 20;
const TONES: Partial<Record<string, Tone>> = { warn: "warn", error: "bad", fatal: "bad" };
const CHINESE_LEVELS: Partial<Record<string, string>> = {
  debug: "调试",
  info: "通知",
  warn: "警告",
  error: "错误",
  fatal: "致命",
};

export function Logs({ segments, query }: Place): VNode {
  const level = query.get("level") ?? "info";
  const log = usePages<LogPage>(path`logs`, { level, limit: LINES_A_PAGE });
  const audit = usePages<AuditPage>(path`audit`, { limit: LINES_A_PAGE });
  const levels = {
    debug: t("Everything", "全部"),
    info: t("Notices and worse", "通知及以上"),
    warn: t("Warnings and worse", "警告及以上"),
    error: t("Errors", "错误"),
  };
  return (
    <>
      <Card
        title={t("This node's recent log", "本节点的近期日志")}
        actions={
          <>
            <Choice<string>
              label={t("Level", "级别")}
              options={levels}
              value={level}
              onChange={(chosen) => go(href(segments, { level: chosen }))}
            />
            <Button icon="retry" label={t("Refresh", "刷新")} onClick={() => [log.reload(), audit.reload()]} />
          </>
        }
      >
        <Loaded from={log}>
          {({ items }) => (
            <Table
              stacks
              label={t("Log lines", "日志行")}
              empty={t("Nothing was logged at this level.", "该级别没有日志。")}
              rows={items}
              columns={[
                { title: t("Time", "时间"), kind: "tight", cell: ({ time }) => formatTime(time) },
                {
                  title: t("Level", "级别"),
                  kind: "tight",
                  cell: (line) => (
                    <Badge tone={TONES[line.level]}>{t(line.level, CHINESE_LEVELS[line.level] ?? line.level)}</Badge>
                  ),
                },
                {
                  title: t("Message", "消息"),
                  kind: "long",
                  cell: ({ message, fields }) => (
                    <div>
                      {translate(message)}{" "}
                      <code class="muted">
                        {Object.entries(fields).map(([name, value]) => `${name}=${formatValue(value)} `)}
                      </code>
                    </div>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
        {log.pager}
      </Card>
      <Card title={t("Who did what", "操作记录")}>
        <Loaded from={audit}>
          {({ items }) => (
            <Table
              stacks
              label={t("Actions", "操作列表")}
              rows={items}
              columns={[
                { title: t("Time", "时间"), kind: "tight", cell: ({ at }) => formatTime(at) },
                { title: t("Who", "用户"), cell: ({ by }) => by },
                { title: t("Action", "动作"), kind: "tight", cell: ({ action }) => <code>{action}</code> },
                { title: t("On", "对象"), kind: "clip", cell: ({ subject }) => subject },
                { title: t("Detail", "详情"), kind: "clip", cell: ({ detail }) => detail },
              ]}
            />
          )}
        </Loaded>
        {audit.pager}
      </Card>
    </>
  );
}
