import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { StepChoice } from "../../authoring/trial/report.ts";
import { t } from "../lib/text.ts";
import { Choice, type Entered, Form } from "../ui/form.tsx";

type Action = StepChoice["action"];

/** What a browser is to do with the element that was picked. */
export function StepForm({
  element,
  onStep,
}: {
  element: HTMLElement;
  onStep: (step: StepChoice) => Promise<void>;
}): VNode {
  const control = element.closest<HTMLElement>("[data-control]");
  const { control: kind, options = "[]" } = control?.dataset ?? {};
  const actions: Partial<Record<Action, string>> = {
    ...(kind === "field" && { fill: t("Type into it", "输入文字") }),
    ...(kind === "select" && { select: t("Choose in it", "选择选项") }),
    click: t("Click it", "点击一次"),
    more: t("Click until nothing more comes", "反复点击直到没有更多"),
    next: t("Click for each next page", "点击以翻页"),
    scroll: t("Scroll until nothing more comes", "滚动直到没有更多"),
    waitfor: t("Wait for it", "等待它出现"),
  };
  const [action, setAction] = useState(Object.keys(actions)[0] as Action);
  const submit = (entered: Entered): Promise<void> =>
    onStep({ action, value: entered("value"), enter: entered("enter") !== "" });
  return (
    <Form inline submit={t("Add step", "添加步骤")} onSubmit={submit}>
      <Choice label={t("The step", "步骤")} options={actions} value={action} onChange={setAction} />
      {action === "fill" && (
        <>
          <input name="value" size={10} aria-label={t("What to type", "要输入的文字")} />
          <label class="check">
            <input name="enter" type="checkbox" defaultChecked />
            {t("Then Enter", "然后回车")}
          </label>
        </>
      )}
      {action === "select" && (
        <Choice
          name="value"
          label={t("The option", "选项")}
          options={Object.fromEntries((JSON.parse(options) as string[]).map((option) => [option, option]))}
        />
      )}
    </Form>
  );
}
