import type { FunctionComponent, VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Role } from "../../services/users/roles.ts";
import { href, type Place } from "../lib/location.ts";
import { hasRole, SessionContext } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Page } from "../ui/layout.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { Caches } from "./caches.tsx";
import { Cluster } from "./cluster.tsx";
import { IndexedResources } from "./indexed-resources.tsx";
import { Libraries } from "./libraries.tsx";
import { Logs } from "./logs.tsx";
import { Schedules } from "./schedules.tsx";
import { Settings } from "./settings.tsx";
import { Users } from "./users.tsx";
import { WordLists } from "./word-lists.tsx";

const sections = (): [id: string, title: string, role: Role, Content: FunctionComponent<Place>][] => [
  ["users", t("Users and tokens", "用户与令牌"), "admin", Users],
  ["keywords", t("Keywords", "关键词库"), "editor", Libraries],
  ["urls", t("URLs", "网址库"), "editor", Libraries],
  ["words", t("Dictionaries", "词典与屏蔽词"), "editor", WordLists],
  ["index", t("Index", "索引"), "editor", IndexedResources],
  ["caches", t("Caches", "缓存"), "admin", Caches],
  ["schedules", t("Schedules", "定时计划"), "editor", Schedules],
  ["cluster", t("Cluster", "集群"), "admin", Cluster],
  ["logs", t("Logs", "日志"), "admin", Logs],
  ["settings", t("Settings", "设置"), "admin", Settings],
];

export default function Administration(place: Place): VNode {
  const { user } = useContext(SessionContext);
  const allowed = sections().filter(([, , role]) => hasRole(user, role));
  const [current, , , Content] = allowed.find(([id]) => id === place.segments[1]) ?? allowed[0] ?? [];
  return (
    <Page title={t("Administration", "管理")}>
      <div class="administration">
        <Tabs
          label={t("Administration", "管理")}
          tabs={allowed.map(([id, text]) => ({ text, href: href(["admin", id]), isCurrent: id === current }))}
        />
        <div class="stack">
          {Content && (
            <Content key={current} {...place} segments={["admin", current ?? "", ...place.segments.slice(2)]} />
          )}
        </div>
      </div>
    </Page>
  );
}
