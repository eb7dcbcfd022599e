import type { VNode } from "preact";
import { translate } from "../../messages/translate.ts";
import type { Diagnostic } from "../../rdf/diagnostic.ts";
import { href } from "../lib/location.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/states.tsx";

const MOST_SHOWN = 3;

export function EditLink({ file, task }: { file: string; task?: string }): VNode | null {
  return useRole("admin") ? (
    <a class="button" href={href(["workbench", "edit"], { file, task })}>
      <Icon name="code" />
      {t("Edit the rule", "编辑规则")}
    </a>
  ) : null;
}

/** In a cluster, which nodes lack this version of a rule file, and what to do. */
export function unevenCopies(diagnostics: Diagnostic[]): string | undefined {
  const found = diagnostics.find(({ code }) => code === "not-on-every-node");
  return found && translate(`${found.message}; ${found.hint}`);
}

export function RuleMistakes(props: { file: string; diagnostics: Diagnostic[]; outcome: string }): VNode {
  const { file, diagnostics, outcome } = props;
  return (
    <Notice tone="bad" action={<EditLink file={file} />}>
      <strong>{t(`${file} has a mistake. `, `${file} 有错误。`) + outcome}</strong>
      {diagnostics
        .filter(({ severity }) => severity === "error")
        .slice(0, MOST_SHOWN)
        .map(({ line, message, hint, file: place, includedAt }) => (
          <div>{`${includedAt ? `${place}, ` : ""}${t(`Line ${line}: `, `第 ${line} 行：`)}${translate(`${message}; ${hint}`)}`}</div>
        ))}
    </Notice>
  );
}
