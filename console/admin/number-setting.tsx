import type { VNode } from "preact";
import { t } from "../lib/text.ts";
import { attempt, toast } from "../ui/toasts.tsx";

interface NumberSettingProps {
  label: string;
  value: number;
  min?: number;
  step?: "any";
  onSave: (value: number) => Promise<unknown>;
}

/** A number that is saved as soon as it is changed. An emptied field is refused, not taken for 0. */
export function NumberSetting({ label, value, min, step, onSave }: NumberSettingProps): VNode {
  const save = async (input: HTMLInputElement): Promise<void> => {
    if (!input.reportValidity()) return;
    await onSave(input.valueAsNumber);
    toast(t("Saved", "已保存"));
  };
  return (
    <input
      class="number-setting"
      type="number"
      required
      min={min}
      step={step}
      aria-label={label}
      defaultValue={value}
      onChange={({ currentTarget }) => void attempt(() => save(currentTarget))}
    />
  );
}
