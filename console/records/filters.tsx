import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Operator } from "../../services/records/query.ts";
import type { RecordPage } from "../../services/tasks/schemas.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Choice, type Entered, Field, Form } from "../ui/form.tsx";

export type RecordColumn = RecordPage["columns"][number];
type Kind = "number" | "date" | "text";

export function kindOf({ type, array }: Pick<RecordColumn, "type" | "array">): Kind {
  if (array) return "text";
  return ["number", "integer", "decimal"].includes(type)
    ? "number"
    : ["date", "day", "datetime"].includes(type)
      ? "date"
      : "text";
}

function operatorsFor(kind: Kind): Partial<Record<Operator, string>> {
  const compared = {
    text: {
      has: t("contains", "包含"),
      lacks: t("does not contain", "不包含"),
      is: t("is", "等于"),
      not: t("is not", "不等于"),
    },
    number: { is: "=", not: "≠", ge: "≥", gt: ">", le: "≤", lt: "<" },
    date: {
      is: t("is in", "属于"),
      not: t("is not in", "不属于"),
      ge: t("from", "不早于"),
      gt: t("after", "晚于"),
      le: t("up to", "不晚于"),
      lt: t("before", "早于"),
    },
  };
  return { ...compared[kind], empty: t("is empty", "为空"), filled: t("is not empty", "不为空") };
}

/** Each is `column:operator:value`, as in the address and the API. */
export function FilterChips(props: {
  where: string[];
  columns: RecordColumn[];
  onChange: (where: string[]) => void;
}): VNode {
  const describe = (filter: string): string => {
    const [name = "", operator = "", ...value] = filter.split(":");
    const column = props.columns.find((each) => each.name === name);
    return `${name} ${operatorsFor(column ? kindOf(column) : "text")[operator as Operator] ?? operator} ${value.join(":")}`.trim();
  };
  return (
    <div class="chips">
      {props.where.map((filter) => (
        <span key={filter} class="chip">
          {describe(filter)}
          <Button
            kind="quiet"
            icon="close"
            label={`${t("Remove", "移除")} ${describe(filter)}`}
            onClick={() => props.onChange(props.where.filter((other) => other !== filter))}
          />
        </span>
      ))}
    </div>
  );
}

interface FilterDialogProps {
  columns: RecordColumn[];
  /** If it rejects, the dialog says why. */
  onAdd: (filter: string) => Promise<void>;
  onClose: () => void;
}

export function FilterDialog({ columns, onAdd, onClose }: FilterDialogProps): VNode {
  const [name, setName] = useState(columns[0]?.name ?? "");
  const [chosen, setChosen] = useState<Operator>();
  const column = columns.find((each) => each.name === name);
  const kind = column ? kindOf(column) : "text";
  const operators = operatorsFor(kind);
  const operator = chosen && chosen in operators ? chosen : (Object.keys(operators)[0] as Operator);
  const add = (entered: Entered): Promise<void> =>
    onAdd(`${name}:${operator}:${entered("value").trim()}`).then(onClose);
  return (
    <Dialog title={t("Filter", "筛选")} onClose={onClose}>
      <Form submit={t("Apply", "应用")} onSubmit={add}>
        <Field label={t("Column", "列")}>
          <Choice
            options={Object.fromEntries(columns.map((each) => [each.name, each.name]))}
            value={name}
            onChange={setName}
          />
        </Field>
        <Field label={t("Condition", "条件")}>
          <Choice<Operator> options={operators} value={operator} onChange={setChosen} />
        </Field>
        {operator !== "empty" && operator !== "filled" && (
          <Field
            label={t("Value", "值")}
            hint={
              kind === "date"
                ? t("A year, a month or a day: 2026, 2026-03, 2026-03-01.", "年、月或日：2026、2026-03、2026-03-01。")
                : undefined
            }
          >
            <input name="value" required autoComplete="off" />
          </Field>
        )}
      </Form>
    </Dialog>
  );
}
