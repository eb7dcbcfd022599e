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
  withdrawn: t("No longer needs review", "无需审核"),
});

export const actionNames = (): Partial<Record<string, string>> => ({
  edit: t("edited", "编辑"),
  approve: t("approved", "通过"),
  reject: t("rejected", "拒绝"),
  reopen: t("put back in the queue", "放回队列"),
  unpublish: t("asked to unpublish", "要求下架"),
  publish: t("published", "发布"),
  remove: t("unpublished", "下架"),
  keep: t("could not unpublish", "下架失败"),
  return: t("could not publish", "发布失败"),
  recrawl: t("read again", "重新采集"),
  fetch: t("fetched its links", "抓取链接"),
  drop: t("dropped", "丢弃"),
  withdraw: t("needs no review", "无需审核"),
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
      {item.problem && (
        <Badge tone="bad">
          {item.status === "rejected" ? t("Not unpublished", "下架失败") : t("Not published", "发布失败")}
        </Badge>
      )}
      {item.presence === "leaving" && <Badge tone="warn">{t("Being unpublished", "正在下架")}</Badge>}
      {item.presence === "published" && item.status !== "published" && (
        <Badge tone="warn">{t("Still published", "仍在发布")}</Badge>
      )}
      {item.hasDuplicates && <Badge tone="warn">{t("Duplicate?", "疑似重复")}</Badge>}
      {item.isEdited && <Badge tone="info">{t("Edited", "已编辑")}</Badge>}
      {reason && <Badge>{reason}</Badge>}
    </>
  );
}
