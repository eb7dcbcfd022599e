import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useDrafts } from "../lib/drafts.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";

/** The browser remembers which of a task's columns are hidden, so a key that is added later is shown. */
export function useHiddenColumns(task: string): [string[], (hidden: string[]) => void] {
  const kept = useDrafts<string[]>();
  const [hidden, setHidden] = useState(() => kept.read(`hidden-columns:${task}`) ?? []);
  const hide = (names: string[]): void => {
    setHidden(names);
    kept.keep(`hidden-columns:${task}`, names.length > 0 ? names : undefined);
  };
  return [hidden, hide];
}

interface ColumnDialogProps {
  all: string[];
  shown: string[];
  onHide: (hidden: string[]) => void;
  onClose: () => void;
}

export function ColumnDialog({ all, shown, onHide, onClose }: ColumnDialogProps): VNode {
  const toggle = (name: string): void => onHide(all.filter((each) => (each === name) === shown.includes(each)));
  return (
    <Dialog title={t("Columns", "选择列")} onClose={onClose}>
      <div class="stack close">
        {all.map((name) => (
          <label key={name} class="check">
            <input
              type="checkbox"
              checked={shown.includes(name)}
              disabled={shown.length === 1 && shown[0] === name}
              onChange={() => toggle(name)}
            />
            {name}
          </label>
        ))}
      </div>
      <div class="row end">
        <Button onClick={() => onHide([])}>{t("Show all", "全部显示")}</Button>
        <Button kind="primary" onClick={onClose}>
          {t("Done", "完成")}
        </Button>
      </div>
    </Dialog>
  );
}
