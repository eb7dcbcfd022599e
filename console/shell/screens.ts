import type { FunctionComponent } from "preact";
import type { Role } from "../../services/users/roles.ts";
import type { Place } from "../lib/location.ts";
import { t } from "../lib/text.ts";
import type { IconName } from "../ui/icon.tsx";

export interface Screen {
  /** The first segment of its addresses. */
  id: string;
  title: string;
  /** Without one it is not in the menu. */
  icon?: IconName;
  role: Role;
  load: () => Promise<{ default: FunctionComponent<Place> }>;
}

export const screens = (): Screen[] => [
  { id: "tasks", title: t("Tasks", "任务"), icon: "tasks", role: "reader", load: () => import("../tasks/screen.tsx") },
  {
    id: "workbench",
    title: t("Workbench", "工作台"),
    icon: "code",
    role: "admin",
    load: () => import("../workbench/screen.tsx"),
  },
  {
    id: "discovery",
    title: t("Discovery", "主题发现"),
    icon: "compass",
    role: "editor",
    load: () => import("../discovery/screen.tsx"),
  },
  {
    id: "review",
    title: t("Review", "审核"),
    icon: "review",
    role: "reader",
    load: () => import("../review/screen.tsx"),
  },
  {
    id: "search",
    title: t("Search", "搜索"),
    icon: "search",
    role: "reader",
    load: () => import("../search/screen.tsx"),
  },
  {
    id: "admin",
    title: t("Admin", "管理"),
    icon: "settings",
    role: "editor",
    load: () => import("../admin/screen.tsx"),
  },
  { id: "account", title: t("Account", "账户"), role: "reader", load: () => import("../account/screen.tsx") },
];
