import type { VNode } from "preact";
import { useStateOf } from "../lib/state.ts";
import type { Choice as Pick } from "../../authoring/trial/report.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Choice, type Entered, Form } from "../ui/form.tsx";
import { Icon } from "../ui/icon.tsx";
import { StepForm } from "./step-form.tsx";

interface PickerProps {
  page: Document | undefined;
  element: HTMLElement | undefined;
  onMove: (element: HTMLElement | undefined) => void;
  onPick: (choice: Omit<Pick, "element">) => Promise<void>;
}

/** The innermost element that shows a text, which is the way to pick without a pointer. */
function elementWith(page: Document | undefined, text: string): HTMLElement | undefined {
  const has = (element: Element): boolean =>
    element.tagName !== "STYLE" && element.textContent.toLowerCase().includes(text.toLowerCase());
  const elements = [...(page?.body.querySelectorAll<HTMLElement>("[data-sluice]") ?? [])];
  return elements.find((element) => has(element) && ![...element.children].some(has));
}

export function Picker({ page, element, onMove, onPick }: PickerProps): VNode {
  const [isStep, setStep] = useStateOf(element?.dataset.sluice ?? "", element?.closest("[data-control]") !== null);
  const find = (entered: Entered): void => {
    const found = elementWith(page, entered("text").trim());
    if (!found) throw new Error(t("The page does not show this text.", "页面上没有这段文字。"));
    found.scrollIntoView({ block: "nearest" });
    onMove(found);
  };
  if (!element)
    return (
      <div class="picker" key="find">
        <Icon name="pointer" />
        <span class="muted grow">
          {t(
            "Click an element to make a key, the rows or a browser step of it.",
            "点击页面元素，可将其设为字段、列表行或浏览器步骤。",
          )}
        </span>
        <Form inline submit={t("Pick", "选取")} onSubmit={find}>
          <input
            name="text"
            required
            aria-label={t("Or pick by its text", "或按文字选取")}
            placeholder={t("Or pick by its text", "或按文字选取")}
          />
        </Form>
      </div>
    );
  const parent = element.parentElement?.closest<HTMLElement>("body [data-sluice]");
  const parts = {
    "": t("Its text", "文字"),
    ...((element.closest("a") ?? element.querySelector("a")) && { href: t("Its link", "链接") }),
    ...((element.closest("img") ?? element.querySelector("img")) && { src: t("Its image", "图片") }),
  };
  const addKey = (entered: Entered): Promise<void> =>
    onPick({ as: "key", key: entered("key").trim() || undefined, attribute: entered("attribute") || undefined });
  return (
    <div class="picker" key={element.dataset.sluice} onKeyDown={({ key }) => key === "Escape" && onMove(undefined)}>
      <code class="grow">{[element.dataset.control ?? element.localName, ...element.classList].join(".")}</code>
      <Button disabled={!parent} onClick={() => onMove(parent ?? undefined)}>
        {t("Wider", "上一级")}
      </Button>
      <Button onClick={() => onPick({ as: "rows" })}>{t("Use as rows", "设为列表行")}</Button>
      <Button pressed={isStep} onClick={() => setStep(!isStep)}>
        {t("Browser step", "浏览器步骤")}
      </Button>
      {isStep ? (
        <StepForm element={element} onStep={(step) => onPick({ as: "step", step })} />
      ) : (
        <Form inline submit={t("Add key", "添加字段")} onSubmit={addKey}>
          <input
            name="key"
            size={8}
            aria-label={t("The key's name", "字段名")}
            placeholder={t("Name", "字段名")}
            ref={focus}
          />
          {Object.keys(parts).length > 1 && (
            <Choice name="attribute" label={t("What to take", "提取内容")} options={parts} />
          )}
        </Form>
      )}
      <Button kind="quiet" icon="close" label={t("Cancel", "取消")} onClick={() => onMove(undefined)} />
    </div>
  );
}

function focus(input: HTMLInputElement | null): void {
  input?.focus({ preventScroll: true });
}
