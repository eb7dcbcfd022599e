import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Decided, Paged, ReviewDetail, ReviewItem } from "../../services/review/types.ts";
import { path, send } from "../lib/api.ts";
import { go, href, type Place } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { counted, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Page } from "../ui/layout.tsx";
import { usePages } from "../ui/pager.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import type { OpenRecord } from "./open-record.ts";
import { Queue, type QueueFilter, QueueFilters, toggled } from "./queue.tsx";
import { RecordPane, SourcePane } from "./record-pane.tsx";
import { useShortcuts } from "./shortcuts.ts";

type Decision = "approve" | "reject" | "reopen";

export default function Review({ segments, query }: Place): VNode {
  const filter = Object.fromEntries(
    ["status", "task", "q", "duplicates"].map((name) => [name, query.get(name) ?? ""]),
  ) as QueueFilter;
  const queue = usePages<Paged<ReviewItem>>(path`review`, filter);
  const isEditor = useRole("editor");
  const [tickedIds, setTicked] = useState<number[]>([]);
  /** The version of each record that was decided on here. It leaves the list at once, ahead of the server's word. */
  const [decided, setDecided] = useState<Record<number, number>>({});
  const items = (queue.data?.items ?? []).filter(({ id, version }) => version > (decided[id] ?? -1));
  const ticked = items.filter(({ id }) => tickedIds.includes(id));
  const named = Number(segments[1]) || undefined;
  const current = named ?? items[0]?.id;
  const opened = useGet<ReviewDetail>(current === undefined ? undefined : path`review/${current}`);
  const handle = useRef<OpenRecord>(null);
  const hrefOf = (id?: number): string => href(id === undefined ? ["review"] : ["review", id], filter);
  const place = items.findIndex(({ id }) => id === current);

  async function decide(decision: Decision): Promise<void> {
    const open = opened.data && (await handle.current?.save());
    const chosen = ticked.length > 0 ? ticked.map((item) => (item.id === open?.id ? open : item)) : open ? [open] : [];
    if (chosen.length === 0) return;
    const { done, refused } = await send<Decided>("POST", path`review/${decision}`, {
      items: chosen.map(({ id, version }) => ({ id, version })),
    });
    const outcome = {
      approve: t("approved", "已通过"),
      reject: t("rejected", "已拒绝"),
      reopen: t("back in the queue", "已放回队列"),
    }[decision];
    if (done.length > 0) toast(`${counted(done.length, "record", "条记录")} ${outcome}`);
    for (const { message } of refused) toast(message, "bad");
    setDecided(
      Object.fromEntries(chosen.filter(({ id }) => done.includes(id)).map(({ id, version }) => [id, version])),
    );
    queue.reload();
    if (current !== undefined && !done.includes(current)) return handle.current?.reload();
    const rest = items.filter(({ id }) => !done.includes(id));
    if (named) go(hrefOf((rest.find((item) => items.indexOf(item) > place) ?? rest.at(-1))?.id), { replace: true });
  }

  const step = (by: number) => (): void => {
    const next = items[place + by];
    if (next) go(hrefOf(next.id), { replace: true });
  };
  const isPending = (ticked[0] ?? opened.data ?? items[0])?.status === "pending";
  const mayDecide = isEditor && current !== undefined;
  const deciding = { a: () => decide("approve"), r: () => decide("reject") };
  useShortcuts({
    j: step(1),
    k: step(-1),
    ...(mayDecide && { x: () => setTicked(toggled(tickedIds, current)), ...(isPending && deciding) }),
  });

  const howMany = ticked.length > 0 ? ` ${ticked.length}` : "";
  const actions = !mayDecide ? undefined : isPending ? (
    <>
      <Button kind="danger" icon="close" onClick={deciding.r}>
        {t("Reject", "拒绝") + howMany} <kbd>R</kbd>
      </Button>
      <Button kind="primary" icon="check" onClick={deciding.a}>
        {t("Approve", "通过") + howMany} <kbd>A</kbd>
      </Button>
    </>
  ) : (
    <Button icon="retry" onClick={() => decide("reopen")}>
      {t("Back to the queue", "放回队列") + howMany}
    </Button>
  );

  return (
    <Page full title={t("Review", "审核")} note={<Keys />} actions={actions}>
      <QueueFilters filter={filter} round={decided} onChange={(next) => go(href(["review"], next))} />
      <Loaded from={queue}>
        {() =>
          current === undefined && !queue.pager ? (
            <Empty icon="check" title={t("No record is here", "这里没有记录")}>
              {t(
                'Records wait here when a rule\'s database has review="true".',
                '规则的数据库设置了 review="true" 时，记录会在这里等待审核。',
              )}
            </Empty>
          ) : (
            <div class={named ? "review is-open" : "review"}>
              <nav class="queue" aria-label={t("The queue", "审核队列")}>
                <Queue
                  items={items}
                  current={current}
                  ticked={isEditor ? ticked.map(({ id }) => id) : undefined}
                  hrefOf={hrefOf}
                  onTick={setTicked}
                />
                {queue.pager}
              </nav>
              <a class="to-queue" href={hrefOf()}>
                {t("The queue", "返回队列")}
              </a>
              {current !== undefined && (
                <Loaded from={opened}>
                  {(detail) => (
                    <>
                      <RecordPane key={detail.id} opened={detail} handle={handle} onChange={queue.reload} />
                      <SourcePane record={detail} />
                    </>
                  )}
                </Loaded>
              )}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Keys(): VNode {
  return (
    <small class="keys">
      <kbd>J</kbd> <kbd>K</kbd> {t("move", "切换")} · <kbd>X</kbd> {t("select", "选择")} · <kbd>E</kbd>{" "}
      {t("edit", "编辑")} · <kbd>Esc</kbd> {t("leave a field", "退出输入")}
    </small>
  );
}
