import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { translate } from "../../messages/translate.ts";
import type { Decided, Paged, ReviewDetail, ReviewItem } from "../../services/review/types.ts";
import { path, send } from "../lib/api.ts";
import { useDrafts } from "../lib/drafts.ts";
import { go, href, type Place } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { useStateOf } from "../lib/state.ts";
import { counted, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Page } from "../ui/layout.tsx";
import { usePages } from "../ui/pager.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import { type Changes, draftNameOf } from "./changes.ts";
import { useDecisionPause } from "./decision-pause.ts";
import type { OpenRecord } from "./open-record.ts";
import { Queue, type QueueFilter, QueueFilters, REFRESH_MS, toggled } from "./queue.tsx";
import { RecordPane, SourcePane } from "./record-pane.tsx";
import { useShortcuts } from "./shortcuts.ts";
import { useTicks } from "./ticks.ts";
import { askToUnpublish } from "./unpublish-dialog.tsx";

type Decision = "approve" | "reject" | "unpublish" | "reopen";

export default function Review({ segments, query }: Place): VNode {
  const filter = Object.fromEntries(
    ["status", "task", "q", "duplicates"].map((name) => [name, query.get(name) ?? ""]),
  ) as QueueFilter;
  // Publishing and unpublishing go on in the background. The waiting records do not move under a person's hand.
  const isSettling = filter.status === "approved" || filter.status === "rejected";
  const queue = usePages<Paged<ReviewItem>>(path`review`, filter, { refreshMs: isSettling ? REFRESH_MS : undefined });
  const isEditor = useRole("editor");
  const drafts = useDrafts<Changes>();
  /** The version of each record that was decided on here. It leaves the list at once, ahead of the server's word. */
  const [decided, setDecided] = useState<Record<number, number>>({});
  const items = (queue.data?.items ?? []).filter(({ id, version }) => version > (decided[id] ?? -1));
  const ticks = useTicks(JSON.stringify([filter, queue.page]), items);
  const named = Number(segments[1]) || undefined;
  // Unless the address names one, a list's first record opens. It stays open, whatever becomes of the list.
  const [first, setFirst] = useStateOf<number | undefined>(JSON.stringify([filter, named]), undefined);
  if (first === undefined && items[0]) setFirst(items[0].id);
  const current = named ?? first;
  const opened = useGet<ReviewDetail>(current === undefined ? undefined : path`review/${current}`);
  const handle = useRef<OpenRecord>(null);
  const [, redraw] = useState({});
  const record = opened.data && handle.current?.detail.id === current ? handle.current : undefined;
  const pause = useDecisionPause(opened.isLoading);
  const hrefOf = (id?: number): string => href(id === undefined ? ["review"] : ["review", id], filter);
  const hasDraft = (item: ReviewItem): boolean => drafts.read(draftNameOf(item)) !== undefined;

  /** The ticked records or else the open one, each in the version that was seen. */
  async function choose(decision: Decision): Promise<ReviewItem[]> {
    const open = handle.current?.detail.id === current ? handle.current : null;
    // A narrow window shows only the queue until a record is named.
    const isInView = Boolean(document.querySelector<HTMLElement>(".record")?.offsetParent);
    const isOpenChosen =
      open && ((ticks.ticked.length === 0 && isInView) || ticks.ticked.some(({ id }) => id === current));
    const own = isOpenChosen ? [await (decision === "approve" ? open.saveAsSeen() : open.saveIfPossible())] : [];
    const others = ticks.ticked.filter(({ id }) => !own.some((each) => each.id === id));
    const unsaved = others.find(hasDraft);
    if (unsaved && decision === "approve")
      throw new Error(
        t(
          `“${unsaved.title}” has edits that are not saved. Open it first.`,
          `“${unsaved.title}”有未保存的修改，请先打开它。`,
        ),
      );
    return [...own, ...others];
  }

  async function decideNow(wanted: Decision): Promise<void> {
    const chosen = await choose(wanted);
    const live = chosen.filter(({ presence }) => presence === "published").length;
    const asks = live > 0 && (wanted === "reject" || wanted === "unpublish");
    const decision = asks ? await askToUnpublish(live, wanted === "reject") : wanted;
    if (chosen.length === 0 || decision === undefined) return;
    const { done, refused } = await send<Decided>("POST", path`review/${decision}`, {
      items: chosen.map(({ id, version }) => ({ id, version })),
    });
    const outcome = {
      approve: t("approved", "已通过"),
      reject: t("rejected", "已拒绝"),
      unpublish: t("being unpublished", "正在下架"),
      reopen: t("back in the queue", "已放回队列"),
    }[decision];
    if (done.length > 0) toast(`${counted(done.length, "record", "条记录")} ${outcome}`);
    for (const { id, message } of refused) {
      const title = chosen.find((item) => item.id === id)?.title ?? id;
      toast(t(`“${title}”: `, `“${title}”：`) + translate(message), "bad");
    }
    const versions = chosen.filter(({ id }) => done.includes(id)).map(({ id, version }) => [id, version]);
    setDecided(Object.fromEntries(versions) as Record<number, number>);
    ticks.tick([]);
    queue.reload();
    const open = handle.current;
    if (!open || open.detail.id !== current || !chosen.some(({ id }) => id === current)) return;
    if (!done.includes(current) || (decision === "reopen" && open.isChanged)) return open.reload();
    open.discard();
    const rest = items.filter(({ id }) => !done.includes(id));
    const next = (rest.find(({ id }) => id > current) ?? rest.at(-1))?.id;
    if (named) go(hrefOf(next), { replace: true });
    else setFirst(next);
  }
  const decide = (decision: Decision): Promise<void> => pause.after(() => decideNow(decision));
  const onChange = (detail: ReviewDetail): void => {
    ticks.renew(detail);
    if (detail.version !== items.find(({ id }) => id === detail.id)?.version) queue.reload();
    redraw({});
  };

  const step = (by: number) => (): void => {
    const next = by > 0 ? items.find(({ id }) => id > (current ?? 0)) : items.findLast(({ id }) => id < (current ?? 0));
    if (next) go(hrefOf(next.id), { replace: true });
  };
  const tickedIds = ticks.ticked.map(({ id }) => id);
  const subjects = ticks.ticked.length > 0 ? ticks.ticked : [record?.detail ?? opened.data ?? items[0]];
  const isPending = subjects[0]?.status === "pending";
  const mayDecide = isEditor && current !== undefined && (tickedIds.length > 0 || !opened.error);
  const deciding = { a: () => decide("approve"), r: () => decide("reject") };
  useShortcuts({
    j: step(1),
    k: step(-1),
    ...(mayDecide && { x: () => ticks.tick(toggled(tickedIds, current)), ...(isPending && deciding) }),
  });

  const howMany = tickedIds.length > 0 ? ` ${tickedIds.length}` : "";
  const actions = !mayDecide ? undefined : isPending ? (
    <>
      <Button kind="danger" icon="close" waits={pause.isOn} onClick={deciding.r}>
        {t("Reject", "拒绝") + howMany} <kbd>R</kbd>
      </Button>
      <Button kind="primary" icon="check" waits={pause.isOn} onClick={deciding.a}>
        {t("Approve", "通过") + howMany} <kbd>A</kbd>
      </Button>
    </>
  ) : (
    <>
      {subjects.some((item) => item?.presence === "published") && (
        <Button kind="danger" icon="close" waits={pause.isOn} onClick={() => decide("unpublish")}>
          {t("Unpublish", "下架") + howMany}
        </Button>
      )}
      <Button icon="retry" waits={pause.isOn} onClick={() => decide("reopen")}>
        {t("Back to the queue", "放回队列") + howMany}
      </Button>
    </>
  );

  return (
    <Page full title={t("Review", "审核")} note={<Keys />} actions={actions}>
      <QueueFilters
        filter={filter}
        round={decided}
        onChange={(next) => go(href(["review"], next), { replace: next.q !== filter.q })}
      />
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
                  ticked={isEditor ? tickedIds : undefined}
                  hasDraft={hasDraft}
                  hrefOf={hrefOf}
                  onTick={ticks.tick}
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
                      <RecordPane key={detail.id} opened={detail} handle={handle} onChange={onChange} />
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
