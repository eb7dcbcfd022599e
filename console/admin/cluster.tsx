import type { VNode } from "preact";
import type { ClusterAnswer } from "../../app/server/parts/cluster.ts";
import type { NodeStatus } from "../../cluster/node/status.ts";
import { path, send } from "../lib/api.ts";
import { useGet } from "../lib/resource.ts";
import { formatNumber, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { confirmed } from "../ui/dialog.tsx";
import { Card, Figures } from "../ui/layout.tsx";
import { Badge, Empty, Loaded, type Tone } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { NumberSetting } from "./number-setting.tsx";

const REFRESH_MS = 2000;

const statuses = (): Record<NodeStatus["status"], [Tone, string]> => ({
  leader: ["good", t("Leader", "主节点")],
  member: ["info", t("Member", "成员")],
  alone: ["plain", t("Alone", "独立节点")],
  unreachable: ["warn", t("Unreachable", "无法连通")],
  down: ["bad", t("Down", "已离线")],
});

export function Cluster(): VNode {
  const cluster = useGet<ClusterAnswer>(path`cluster`, {}, { refreshMs: REFRESH_MS });
  const election = (
    <Button onClick={() => send("POST", path`cluster/election`).then(cluster.reload)}>
      {t("Call an election", "发起选举")}
    </Button>
  );
  return (
    <Loaded from={cluster}>
      {({ self, leader, epoch, members, absent }) =>
        self === null ? (
          <Empty icon="tasks" title={t("This server works alone", "本服务器独立运行")}>
            {t("To share the work among machines, start each with:", "如需多台机器协同工作，请在每台机器上这样启动：")}
            <code>sluice serve DIR --state postgres://… --listen HOST:PORT --join HOST:PORT</code>
          </Empty>
        ) : (
          <>
            <Figures
              figures={[
                [t("Leader", "主节点"), <code>{leader ?? "–"}</code>],
                [t("Epoch", "任期"), epoch],
                [t("Members", "成员数"), members.length],
              ]}
            />
            <Card
              title={t("Nodes", "节点")}
              hint={t(
                "The live node with the highest priority leads, unless it is draining.",
                "优先级最高且未排空的在线节点担任主节点。",
              )}
              actions={election}
            >
              <Table
                stacks
                label={t("Nodes", "节点列表")}
                rows={[...members, ...absent]}
                keyOf={({ id }) => id}
                columns={columns(self, cluster.reload)}
              />
            </Card>
          </>
        )
      }
    </Loaded>
  );
}

function columns(self: string, reload: () => void): Column<NodeStatus>[] {
  const change = (id: string, changes: object): Promise<void> =>
    send("PATCH", path`cluster/nodes/${id}`, changes).then(reload);
  const remove = async (id: string): Promise<void> => {
    const consequence = t(
      "If it is running, its server stops. The others take over its work.",
      "若该节点正在运行，其服务将停止，工作由其他节点接管。",
    );
    if (await confirmed(t(`Remove ${id}?`, `移除 ${id}？`), consequence, t("Remove", "移除")))
      await send("DELETE", path`cluster/nodes/${id}`).then(reload);
  };
  return [
    {
      title: t("Node", "节点"),
      cell: ({ id, differing }) => (
        <div>
          <code>{id}</code> {id === self && <small>{t("this one", "本节点")}</small>}
          {differing.length > 0 && (
            <div class="warn toned">{t("Other rules: ", "规则版本不同：") + differing.join(", ")}</div>
          )}
        </div>
      ),
    },
    {
      title: t("Status", "状态"),
      cell: ({ status, draining }) => (
        <div>
          <Badge tone={statuses()[status][0]}>{statuses()[status][1]}</Badge>{" "}
          {draining && <Badge tone="warn">{t("Draining", "排空中")}</Badge>}
        </div>
      ),
    },
    {
      title: t("Priority", "优先级"),
      cell: ({ id, priority }) => (
        <NumberSetting
          key={priority}
          label={t(`Priority of ${id}`, `${id} 的优先级`)}
          value={priority}
          onSave={(chosen) => change(id, { priority: chosen })}
        />
      ),
    },
    { title: t("Running", "运行中"), kind: "clip", cell: ({ load }) => load.running.join(", ") || "–" },
    { title: t("Load", "负载"), kind: "number", cell: ({ load }) => `${Math.round(load.cpu * 100)}%` },
    { title: t("Documents", "文档"), kind: "number", cell: ({ load }) => formatNumber(load.documents) },
    {
      title: "",
      kind: "actions",
      cell: ({ id, draining }) => (
        <>
          <Button
            pressed={draining}
            label={`${t("Drain", "排空")} ${id}`}
            onClick={() => change(id, { draining: !draining })}
          >
            {t("Drain", "排空")}
          </Button>
          <Button kind="quiet" icon="trash" label={`${t("Remove", "移除")} ${id}`} onClick={() => remove(id)} />
        </>
      ),
    },
  ];
}
