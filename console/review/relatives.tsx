import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { translate } from "../../messages/translate.ts";
import type { Related, Relative, Subpage } from "../../services/review/types.ts";
import { path, send } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { counted, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { FindBox } from "../ui/form.tsx";
import { OutsideLink } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import type { OpenRecord } from "./open-record.ts";
import { statusNames } from "./words.tsx";

export function RelativeList<Item extends Relative>(props: {
  items: Item[];
  beside: (item: Item) => ComponentChildren;
}): VNode {
  return (
    <ul class="plain-list relatives">
      {props.items.map((item) => {
        const { ref, id, task, title, url, status } = item;
        return (
          <li key={ref} class="row nowrap">
            <div class="grow">
              {id === null ? (
                <OutsideLink url={url}>{title || url}</OutsideLink>
              ) : (
                <a href={href(["review", id], { status: status === "pending" ? undefined : status })}>{title || url}</a>
              )}
              <br />
              <small>{`${task} · ${status === "missing" ? t("Missing", "已不存在") : statusNames()[status]}`}</small>
            </div>
            {props.beside(item)}
          </li>
        );
      })}
    </ul>
  );
}

export function LinkDialog({
  record,
  onFetch,
  onClose,
}: {
  record: OpenRecord;
  onFetch: () => void;
  onClose: () => void;
}): VNode {
  const { id, links, outlinks } = record.detail;
  const [q, setQuery] = useState("");
  const related = useGet<Related>(path`review/${id}/related`, { q }, { keepsLast: true });
  const fetchSubpages = async (): Promise<void> => {
    await record.save();
    const { items } = await send<{ items: Subpage[] }>("POST", path`review/${id}/subpages`, {});
    for (const { url, problem } of items) if (problem) toast(`${url}: ${translate(problem)}`, "bad");
    related.reload();
    onFetch();
  };
  const toggle = ({ ref, title }: Relative): VNode => {
    const isLinked = links.some((link) => link.ref === ref);
    return (
      <Button
        icon={isLinked ? "check" : "link"}
        pressed={isLinked}
        label={`${t("Link", "关联")} ${title}`}
        onClick={() => record.save({ [isLinked ? "unlink" : "link"]: [ref] })}
      >
        {t("Link", "关联")}
      </Button>
    );
  };
  const groups = {
    published: t("Published records", "已发布的记录"),
    subpages: t("Its sub-pages", "子页面"),
    sameRun: t("From the same run", "同一次运行"),
  };
  return (
    <Dialog title={t("Link related records", "关联相关记录")} onClose={onClose}>
      <FindBox label={t("Find records", "查找记录")} onFind={setQuery} />
      {outlinks.length > 0 && (
        <Button icon="download" onClick={fetchSubpages}>
          {t("Fetch its ", "抓取正文中的 ") +
            counted(outlinks.length, "link", "个链接") +
            t(" as sub-pages", "作为子页面")}
        </Button>
      )}
      <Loaded from={related}>
        {(found) =>
          (Object.keys(groups) as (keyof Related)[]).map((group) => (
            <section key={group}>
              <h3>{groups[group]}</h3>
              {found[group].length > 0 ? (
                <RelativeList items={found[group]} beside={toggle} />
              ) : (
                <small>{t("None.", "暂无。")}</small>
              )}
            </section>
          ))
        }
      </Loaded>
    </Dialog>
  );
}
