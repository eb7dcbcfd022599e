import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "./icon.tsx";
import { attempt } from "./toasts.tsx";

interface ButtonProps {
  /** While its promise is pending the button is busy, and if that rejects the user is told why. */
  onClick: () => unknown;
  icon?: IconName;
  /** The name of a button that shows only an icon, or whose text is not enough to tell it from its neighbours. */
  label?: string;
  kind?: "primary" | "danger" | "quiet";
  disabled?: boolean;
  /** Not ready for a moment. It keeps the focus, which a disabled button would lose. */
  waits?: boolean;
  /** A double click counts twice, as on "Next". */
  repeats?: boolean;
  pressed?: boolean;
  children?: ComponentChildren;
}

export function Button({
  onClick,
  icon,
  label,
  kind,
  disabled,
  waits,
  repeats,
  pressed,
  children,
}: ButtonProps): VNode {
  const [isBusy, setBusy] = useState(false);
  const click = (): void => {
    // Not by `disabled`, which would take the keyboard's focus away.
    if (isBusy || waits) return;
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
      aria-disabled={waits || undefined}
      data-repeats={repeats}
      disabled={disabled}
      onClick={click}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
