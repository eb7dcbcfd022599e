import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { ReviewItem } from "../../services/review/types.ts";
import { path } from "../lib/api.ts";
import { useGet } from "../lib/resource.ts";
import { formatNumber, t } from "../lib/text.ts";
import { Choice, FindBox, Switch } from "../ui/form.tsx";
import { Badge } from "../ui/states.tsx";
import { ItemBadges, statusNames } from "./words.tsx";

export const REFRESH_MS = 3000;

/** Which records are listed, with the names that both the address and the API give. */
export type QueueFilter = Record<"status" | "task" | "q" | "duplicates", string>;

export function QueueFilters(props: {
  filter: QueueFilter;
  round: unknown;
  onChange: (filter: QueueFilter) => void;
}): VNode {
  const { filter } = props;
  const counts = useGet<{ items: ({ task: string } & Record<string, number>)[] }>(path`review/counts`);
  useEffect(counts.reload, [props.round]);
  // Approved records are published in the background.
  useEffect(() => {
    if (!counts.data?.items.some(({ approved }) => approved)) return;
    const timer = setTimeout(counts.reload, REFRESH_MS);
    return () => clearTimeout(timer);
  }, [counts.data]);
  const status = filter.status || "pending";
  const tasks = counts.data?.items ?? [];
  const withCount = (text: string, count: number): string => (count > 0 ? `${text} (${formatNumber(count)})` : text);
  const total = (of: string): number =>
    tasks.reduce((sum, each) => sum + (each.task === (filter.task || each.task) ? (each[of] ?? 0) : 0), 0);
  const change = (changes: Partial<QueueFilter>): void => props.onChange({ ...filter, ...changes });
  return (
    <div class="row queue-filters">
      <Choice<string>
        label={t("Status", "状态")}
        options={Object.fromEntries(
          Object.entries(statusNames()).map(([name, text]) => [name, withCount(text, total(name))]),
        )}
        value={status}
        onChange={(chosen) => change({ status: chosen })}
      />
      <Choice<string>
        label={t("Task", "任务")}
        options={{
          "": t("All tasks", "全部任务"),
          ...Object.fromEntries(tasks.map((each) => [each.task, withCount(each.task, each[status] ?? 0)])),
        }}
        value={filter.task}
        onChange={(task) => change({ task })}
      />
      <FindBox label={t("Find", "查找")} value={filter.q} onFind={(q) => change({ q })} />
      <Switch
        label={t("Duplicates only", "仅看疑似重复")}
        checked={filter.duplicates !== ""}
        onChange={(isOn) => change({ duplicates: isOn ? "true" : "" })}
      />
    </div>
  );
}

interface QueueProps {
  items: ReviewItem[];
  current: number | undefined;
  /** None for someone who may not decide. */
  ticked: number[] | undefined;
  hasDraft: (item: ReviewItem) => boolean;
  hrefOf: (id: number) => string;
  onTick: (ids: number[]) => void;
}

export function Queue({ items, current, ticked, hasDraft, hrefOf, onTick }: QueueProps): VNode {
  const list = useRef<HTMLUListElement>(null);
  useEffect(
    () => void list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
    [current],
  );
  return (
    <>
      {ticked && (
        <Switch
          label={t("All on this page", "全选本页")}
          checked={items.length > 0 && ticked.length === items.length}
          onChange={(isOn) => onTick(isOn ? items.map(({ id }) => id) : [])}
        />
      )}
      <ul ref={list} class="plain-list">
        {items.map((item) => (
          <li key={item.id}>
            {ticked && (
              <input
                type="checkbox"
                aria-label={`${t("Select", "选择")} ${item.title}`}
                checked={ticked.includes(item.id)}
                onChange={() => onTick(toggled(ticked, item.id))}
              />
            )}
            <a href={hrefOf(item.id)} aria-current={item.id === current}>
              <span>{item.title || item.url}</span>
              <span class="row">
                <small>{item.task}</small>
                <ItemBadges item={item} />
                {hasDraft(item) && <Badge tone="warn">{t("Not saved", "未保存")}</Badge>}
              </span>
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}

export function toggled(ids: number[], id: number): number[] {
  return ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
}
