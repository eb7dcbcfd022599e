import type { VNode } from "preact";
import type { ReviewItem, Status } from "../../services/review/types.ts";
import { t } from "../lib/text.ts";
import { Badge } from "../ui/states.tsx";

export const statusNames = (): Record<Status, string> => ({
  pending: t("Waiting", "待审核"),
  approved: t("Being published", "发布中"),
  published: t("Published", "已发布"),
  rejected: t("Rejected", "已拒绝"),
  dropped: t("Dropped as duplicates", "因重复被丢弃"),
  withdrawn: t("Withdrawn", "已撤回"),
});

export function ItemBadges({ item }: { item: ReviewItem }): VNode {
  const reason = {
    new: "",
    changed: t("Changed", "有更新"),
    drift: t("Drift", "漂移"),
    subpage: t("Sub-page", "子页面"),
  }[item.reason];
  return (
    <>
      {item.problem && <Badge tone="bad">{t("Not published", "发布失败")}</Badge>}
      {item.hasDuplicates && <Badge tone="warn">{t("Duplicate?", "疑似重复")}</Badge>}
      {item.isEdited && <Badge tone="info">{t("Edited", "已编辑")}</Badge>}
      {reason && <Badge>{reason}</Badge>}
    </>
  );
}
