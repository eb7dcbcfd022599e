import type { Role } from "../../services/users/roles.ts";
import { t } from "../lib/text.ts";

export const roleNames = (): Record<Role, string> => ({
  reader: t("Reader", "读者"),
  editor: t("Editor", "编辑"),
  admin: t("Admin", "管理员"),
});
