import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { type Query, queryString } from "../lib/location.ts";
import { t } from "../lib/text.ts";
import { Icon, type IconName } from "./icon.tsx";
import { toast } from "./toasts.tsx";

interface ButtonProps {
  /** While its promise is pending the button is busy, and if that rejects the user is told why. */
  onClick: () => unknown;
  icon?: IconName;
  /** The name of a button that shows only an icon, or whose text is not enough to tell it from its neighbours. */
  label?: string;
  kind?: "primary" | "danger" | "quiet";
  disabled?: boolean;
  pressed?: boolean;
  children?: ComponentChildren;
}

/** Runs an action, and tells the user if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast((error as Error).message, "bad");
  }
}

export function Button({ onClick, icon, label, kind, disabled, pressed, children }: ButtonProps): VNode {
  const [isBusy, setBusy] = useState(false);
  const click = (): void => {
    // Not by `disabled`, which would take the keyboard's focus away.
    if (isBusy) return;
    setBusy(true);
    void attempt(onClick).then(() => setBusy(false));
  };
  return (
    <button
      type="button"
      class={kind}
      title={label}
      aria-label={label}
      aria-busy={isBusy}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={click}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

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

/** A link for each format, which the address takes as `format`. */
export function DownloadLinks({
  address,
  formats,
  query,
}: {
  address: string;
  formats: string[];
  query?: Query;
}): VNode {
  return (
    <div class="downloads" role="group" aria-label={t("Export", "导出")}>
      <Icon name="download" />
      {formats.map((format) => (
        <a key={format} href={address + queryString({ ...query, format })} download>
          {format.toUpperCase()}
        </a>
      ))}
    </div>
  );
}
