/** The key code of every key that an input method has taken. Safari gives no other sign for the one that ends a word. */
const TAKEN_BY_INPUT_METHOD = 229;

/** Keeps from every screen the input that was not meant for it. */
export function guardInput(): void {
  // By a double click's second half, the button may be about another record, or be another button.
  addEventListener(
    "click",
    (event) => {
      const button = event.target instanceof Element ? event.target.closest("button:not([data-repeats])") : null;
      if (!button || event.detail < 2) return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
  // Enter, Escape and the arrows then choose among the input method's words. They must not submit, close or move.
  addEventListener(
    "keydown",
    (event) => {
      // eslint-disable-next-line @typescript-eslint/no-deprecated
      if (!event.isComposing && event.keyCode !== TAKEN_BY_INPUT_METHOD) return;
      if (event.target instanceof HTMLElement && event.target.isContentEditable) return;
      event.stopPropagation();
      if (event.key === "Escape" || (event.key === "Enter" && event.target instanceof HTMLInputElement))
        event.preventDefault();
    },
    { capture: true },
  );
}
