import type { VNode } from "preact";
import { t } from "../lib/text.ts";
import { Button } from "./button.tsx";
import { toast } from "./toasts.tsx";

/** A secret or an address to take elsewhere. */
export function Copyable({ text, label }: { text: string; label: string }): VNode {
  const copy = async (): Promise<void> => {
    if (!isSecureContext) throw new Error(t("Select the text, and copy it.", "请选中文本后手动复制。"));
    await navigator.clipboard.writeText(text);
    toast(t("Copied", "已复制"));
  };
  return (
    <div class="field">
      <span>{label}</span>
      <div class="row nowrap">
        <input
          class="mono grow"
          readOnly
          value={text}
          aria-label={label}
          onFocus={(event) => event.currentTarget.select()}
        />
        <Button icon="copy" label={`${t("Copy", "复制")}: ${label}`} onClick={copy} />
      </div>
    </div>
  );
}
