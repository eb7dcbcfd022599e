import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import type { Block, Field } from "../../services/review/types.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Badge, Notice } from "../ui/states.tsx";
import { asTyped } from "./changes.ts";
import type { OpenRecord } from "./open-record.ts";

const LONGEST_LINE = 70;

export function FieldEditor({
  field,
  record,
  isEditable,
}: {
  field: Field;
  record: OpenRecord;
  isEditable: boolean;
}): VNode {
  const { name, blocks, array } = field;
  const { set, cut } = record.changes;
  const id = useId();
  const [isTyping, setTyping] = useState(name in set);
  const stored = asTyped(field.value);
  const typed = name in set ? asTyped(set[name]) : stored;
  const showsBlocks = blocks.length > 0 && !isTyping && !(name in set);
  const problem = record.problems[name];
  const type = (text: string): void => record.type(name, text === "" ? null : array ? text.split("\n") : text);
  const control = {
    id,
    value: typed,
    readOnly: !isEditable,
    "aria-invalid": problem !== undefined,
    "aria-describedby": problem && `${id}-problem`,
    onInput: (event: Event) => type((event.currentTarget as HTMLInputElement).value),
  };

  return (
    <div class="field">
      <div class="row field-head">
        {showsBlocks ? <strong id={id}>{name}</strong> : <label for={id}>{name}</label>}
        {field.isChanged && <Badge tone="warn">{t("The site changed it", "网站已更改")}</Badge>}
        <small class="grow">
          {showsBlocks && isEditable && t("Click a block to cut it out.", "点击段落即可删去。")}
        </small>
        {isEditable && field.isEdited && (
          <Button
            kind="quiet"
            label={t(`Restore ${name}`, `还原 ${name}`)}
            onClick={() => record.save().then(() => record.save({ reset: [name] }))}
          >
            {t("Restore", "还原")}
          </Button>
        )}
        {isEditable && blocks.length > 0 && (
          <Button kind="quiet" pressed={isTyping} onClick={() => record.save().then(() => setTyping(!isTyping))}>
            {t("Edit as text", "编辑文本")}
          </Button>
        )}
      </div>
      {showsBlocks ? (
        <div class="blocks" role="group" aria-labelledby={id}>
          {blocks.map((block, index) => (
            <button
              type="button"
              disabled={!isEditable}
              aria-pressed={cut[name]?.includes(index + 1) ?? false}
              data-repeats
              onClick={() => record.toggleCut(name, index + 1)}
            >
              {block.text || <small>{describeMedia(block)}</small>}
            </button>
          ))}
        </div>
      ) : array || stored.includes("\n") || stored.length > LONGEST_LINE ? (
        <textarea {...control} rows={Math.min(14, 2 + Math.floor(stored.length / LONGEST_LINE))} />
      ) : (
        <input {...control} />
      )}
      {problem && (
        <small id={`${id}-problem`} class="bad toned" role="alert">
          {problem}
        </small>
      )}
      {record.conflicts.includes(name) && (
        <Notice tone="warn">
          <p>{t("Someone else has changed this field too. Theirs reads:", "其他人也修改了此字段，对方的内容是：")}</p>
          <blockquote ref={reveal} class="theirs" tabIndex={0}>
            {stored || t("(empty)", "（空）")}
          </blockquote>
          <div class="row">
            <Button onClick={() => record.settle(name, "mine")}>{t("Keep mine", "保留我的")}</Button>
            <Button onClick={() => record.settle(name, "theirs")}>{t("Take theirs", "采用对方的")}</Button>
          </div>
        </Notice>
      )}
    </div>
  );
}

/** Nothing is loaded from the site, so an image is only named. */
function describeMedia({ html = "" }: Block): string {
  const [alt, source] = ["alt", "src"].map((name) => new RegExp(`\\s${name}="([^"]+)"`).exec(html)?.[1]);
  const kind = /<img/i.test(html) ? t("Image", "图片") : /<hr/i.test(html) ? t("Line", "分隔线") : t("Media", "媒体");
  return `[${kind}] ${alt ?? ""} ${source?.slice(0, 200) ?? ""}`;
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "center" });
}
