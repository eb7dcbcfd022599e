import { type ComponentChildren, render, type VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../lib/text.ts";
import { Button } from "./button.tsx";
import { Form } from "./form.tsx";

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ComponentChildren;
}

/** The browser's own modal dialog, which keeps the focus inside and gives it back. */
export function Dialog({ title, onClose, wide, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const { current } = dialog;
    current?.showModal();
    return () => current?.close();
  }, []);
  return (
    <dialog ref={dialog} class={wide ? "wide" : undefined} aria-label={title} onCancel={onClose}>
      <h2>{title}</h2>
      <div class="stack">{children}</div>
      <span class="corner">
        <Button kind="quiet" icon="close" label={t("Close", "关闭")} onClick={onClose} />
      </span>
    </dialog>
  );
}

/** Shows a dialog until it answers. */
export function asked<Answer>(dialog: (answer: (value: Answer) => void) => VNode): Promise<Answer> {
  const holder = document.body.appendChild(document.createElement("div"));
  return new Promise<Answer>((answer) => render(dialog(answer), holder)).finally(() => {
    render(null, holder);
    holder.remove();
  });
}

/** Asks before something that cannot be undone. */
export function confirmed(title: string, consequence: string, verb: string): Promise<boolean> {
  return asked<boolean>((answer) => (
    <Dialog title={title} onClose={() => answer(false)}>
      <Form
        submit={verb}
        isDangerous
        onSubmit={() => answer(true)}
        beside={<Button onClick={() => answer(false)}>{t("Cancel", "取消")}</Button>}
      >
        <p>{consequence}</p>
      </Form>
    </Dialog>
  ));
}
