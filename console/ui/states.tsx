import type { ComponentChildren, VNode } from "preact";
import type { Resource } from "../lib/resource.ts";
import { t } from "../lib/text.ts";
import { Icon, type IconName } from "./icon.tsx";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice(props: { tone: Tone; action?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${props.tone}`} role={props.tone === "bad" ? "alert" : "status"}>
      <Icon name={props.tone === "good" ? "check" : "warning"} />
      <div class="grow">{props.children}</div>
      {props.action}
    </div>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <strong>{props.title}</strong>
      {props.children}
    </div>
  );
}

export function Loading({ label = t("Loading…", "加载中…") }: { label?: string }): VNode {
  return (
    <div class="loading" role="status">
      <span class="spinner" />
      {label}
    </div>
  );
}

/** Shows a resource's data, that it is on its way, or why it did not come. */
export function Loaded<Data>(props: { from: Resource<Data>; children: (data: Data) => ComponentChildren }): VNode {
  const { data, error, reload } = props.from;
  const again = (
    <button type="button" onClick={reload}>
      {t("Try again", "重试")}
    </button>
  );
  return (
    <>
      {error && (
        <Notice tone="bad" action={again}>
          {error.message}
        </Notice>
      )}
      {data === undefined ? !error && <Loading /> : props.children(data)}
    </>
  );
}
