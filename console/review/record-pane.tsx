import type { RefObject, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { translate } from "../../messages/translate.ts";
import type { ReviewDetail } from "../../services/review/types.ts";
import { path } from "../lib/api.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { counted, formatTime, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { OutsideLink } from "../ui/layout.tsx";
import { SafeFrame } from "../ui/safe-frame.tsx";
import { Badge, Empty, Loaded, Notice } from "../ui/states.tsx";
import { FieldEditor } from "./fields.tsx";
import { type OpenRecord, useOpenRecord } from "./open-record.ts";
import { LinkDialog, RelativeList } from "./relatives.tsx";
import { useShortcuts } from "./shortcuts.ts";
import { actionNames } from "./words.tsx";

/** The detail of these is what a person wrote. */
const WITH_A_NOTE = ["approve", "reject", "reopen", "unpublish"];

interface RecordPaneProps {
  opened: ReviewDetail;
  /** Is given the record, so that a decision can save it first. */
  handle: RefObject<OpenRecord | null>;
  /** Told when the record was saved, or has got or lost a draft. */
  onChange: (detail: ReviewDetail) => void;
}

export function RecordPane({ opened, handle, onChange }: RecordPaneProps): VNode {
  const record = (handle.current = useOpenRecord(opened, onChange));
  const { fields, links, duplicates, downloads, problem, status, presence, log } = record.detail;
  const isEditable = useRole("editor") && status === "pending";
  const [isLinking, setLinking] = useState(false);
  const pane = useRef<HTMLElement>(null);
  // The pane itself says why a save has failed.
  const saveInPlace = (): Promise<unknown> => record.save().catch(() => undefined);
  useShortcuts(
    isEditable
      ? {
          e: () => pane.current?.querySelector<HTMLElement>("input, textarea, .blocks button")?.focus(),
          l: () => setLinking(true),
          s: saveInPlace,
        }
      : {},
  );
  return (
    <section ref={pane} class="card record" aria-label={t("The record", "记录")}>
      {record.isChanged && status !== "pending" && (
        <Notice tone="warn">
          {t(
            "This record was decided on before your edits were saved. They are kept: put it back in the queue to save them.",
            "你的修改尚未保存，这条记录就已被处理。修改仍然保留：把记录放回队列即可保存。",
          )}
        </Notice>
      )}
      {presence === "published" && status !== "published" && (
        <Notice tone="info">
          {t(
            "An earlier version of this record is published: it is in the table, the index and the feeds.",
            "这条记录的早先版本仍在发布中：它还在数据表、索引和订阅源里。",
          )}
        </Notice>
      )}
      {problem && <Notice tone="bad">{translate(problem)}</Notice>}
      {duplicates.length > 0 && (
        <Notice tone="warn">
          <strong>{t("It may be a duplicate of:", "可能与以下记录重复：")}</strong>
          <RelativeList
            items={duplicates}
            beside={({ isExact, similarity }) => (
              <strong>{isExact ? t("Same hashcode", "标识相同") : `${Math.round(similarity * 100)}%`}</strong>
            )}
          />
        </Notice>
      )}
      {fields.map((field) => (
        <FieldEditor key={field.name} field={field} record={record} isEditable={isEditable} />
      ))}
      <div class="row">
        <strong class="grow">{t("Related records", "相关记录")}</strong>
        {isEditable && (
          <Button icon="link" onClick={() => setLinking(true)}>
            {t("Link", "关联")} <kbd>L</kbd>
          </Button>
        )}
      </div>
      {links.length > 0 && (
        <RelativeList
          items={links}
          beside={({ ref, title }) =>
            isEditable && (
              <Button
                kind="quiet"
                icon="close"
                label={`${t("Unlink", "取消关联")} ${title}`}
                onClick={() => record.save({ unlink: [ref] })}
              />
            )
          }
        />
      )}
      {isEditable && downloads.length > 0 && (
        <small>{t("Approval downloads ", "通过后将下载 ") + counted(downloads.length, "file", "个文件")}</small>
      )}
      {log.length > 0 && (
        <details>
          <summary>{t("History", "历史")}</summary>
          {log.map(({ id, at, by, action, detail }) => (
            <p
              key={id}
              class="muted address"
            >{`${formatTime(at)} · ${by} · ${actionNames()[action] ?? action} ${WITH_A_NOTE.includes(action) ? detail : translate(detail)}`}</p>
          ))}
        </details>
      )}
      {record.isChanged && (
        <div class="row end unsaved">
          {record.failure && <Notice tone="bad">{record.failure}</Notice>}
          <Badge tone="warn">{t("Not saved", "未保存")}</Badge>
          <Button onClick={() => record.discard()}>{t("Discard", "放弃修改")}</Button>
          <Button kind="primary" disabled={!isEditable} onClick={saveInPlace}>
            {t("Save", "保存")} <kbd>S</kbd>
          </Button>
        </div>
      )}
      {isLinking && (
        <LinkDialog record={record} onFetch={() => onChange(record.detail)} onClose={() => setLinking(false)} />
      )}
    </section>
  );
}

export function SourcePane({ record: { id, url, hasPage } }: { record: ReviewDetail }): VNode {
  const page = useGet<{ html: string }>(hasPage ? path`previews/review/${id}` : undefined);
  const title = t("Its source page", "来源页面");
  // A click in the frame takes the focus there, where the shortcuts would not be heard.
  const passKeysOn = (loaded: Document): void =>
    loaded.addEventListener("keydown", (event) => dispatchEvent(new KeyboardEvent(event.type, event)));
  return (
    <section class="stack close source-page" aria-label={title}>
      <OutsideLink url={url} />
      {hasPage ? (
        <Loaded from={page}>{({ html }) => <SafeFrame html={html} title={title} onLoad={passKeysOn} />}</Loaded>
      ) : (
        <Empty icon="file" title={t("No copy of the page is kept", "没有保存该页面的副本")} />
      )}
    </section>
  );
}
