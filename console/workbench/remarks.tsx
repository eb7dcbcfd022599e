import type { VNode } from "preact";
import type { TrialAnswer } from "../../app/server/parts/explain/trials.ts";
import { translate } from "../../messages/translate.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Quoting } from "../ui/layout.tsx";
import { Notice } from "../ui/states.tsx";
import type { Remark } from "./editor.tsx";

const TONES = { error: "bad", warning: "warn", info: "plain", hint: "plain" } as const;

/** The rule's mistakes, and what its trial has to say. */
export function remarksOf({ diagnostics, trial }: TrialAnswer): Remark[] {
  const remarks = [
    ...diagnostics.map(({ includedAt, ...each }): Remark => ({
      ...each,
      severity: each.severity === "error" ? "error" : "warning",
      // The editor shows the rule file, so a fragment's mistake is marked on its <include>.
      ...(includedAt && { ...includedAt, message: `${each.file}:${each.line}: ${each.message}` }),
    })),
    ...(trial?.filters ?? []).flatMap(({ line, problems, explanations }): Remark[] => [
      ...problems.map(({ kind, message, url }): Remark => ({
        severity: kind === "page" ? "error" : "warning",
        message,
        hint: url,
        line,
      })),
      ...explanations.map((each): Remark => ({
        line,
        ...each,
        severity: each.severity === "error" || each.subject === "page" ? "warning" : "info",
      })),
    ]),
    ...(trial?.warnings ?? []).map((message): Remark => ({ severity: "info", message, hint: "" })),
  ];
  return remarks.map((each) => ({ ...each, message: translate(each.message), hint: translate(each.hint) }));
}

export function Remarks({ remarks, onLine }: { remarks: Remark[]; onLine: (line: number) => void }): VNode {
  return (
    <section class="remarks stack close" aria-label={t("Remarks", "提示")} tabIndex={0}>
      {remarks.length === 0 && <Notice tone="good">{t("Every key finds something.", "所有字段都有匹配结果。")}</Notice>}
      {remarks.map(({ severity, message, hint, line }) => (
        <Notice
          tone={TONES[severity]}
          action={
            line && (
              <Button kind="quiet" onClick={() => onLine(line)}>
                {t(`Line ${line}`, `第 ${line} 行`)}
              </Button>
            )
          }
        >
          <Quoting text={message} />
          <br />
          <small>
            <Quoting text={hint} />
          </small>
        </Notice>
      ))}
    </section>
  );
}
