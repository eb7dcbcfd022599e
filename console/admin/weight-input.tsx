import type { VNode } from "preact";
import type { WeightKind } from "../../search/store/settings.ts";
import { path, send } from "../lib/api.ts";
import { t } from "../lib/text.ts";
import { attempt } from "../ui/button.tsx";
import { toast } from "../ui/toasts.tsx";

export function WeightInput(props: { kind: WeightKind; name: string; weight: number; onSet: () => void }): VNode {
  const { kind, name } = props;
  const set = async (weight: number): Promise<void> => {
    await send("PUT", path`index/weights`, { kind, name, weight });
    props.onSet();
    toast(t("Saved", "已保存"));
  };
  return (
    <input
      class="weight"
      type="number"
      min={0}
      step="any"
      aria-label={t(`Weight of ${name}`, `${name} 的权重`)}
      defaultValue={props.weight}
      onChange={({ currentTarget: { value } }) => void attempt(() => set(Number(value)))}
    />
  );
}
