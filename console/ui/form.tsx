import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useFormDraft } from "./form-draft.ts";
import { Notice } from "./states.tsx";

const TYPING_PAUSE_MS = 200;

export type Entered = (name: string) => string;

interface FormProps {
  /** Is given the value of each named control. If it rejects, the form says why and keeps what was entered. */
  onSubmit: (entered: Entered, form: HTMLFormElement) => unknown;
  submit: string;
  /** Under this name, what is entered is kept in the browser until it is submitted. Not for a form with secrets. */
  draft?: string;
  isDangerous?: boolean;
  /** Lays the controls and the button out in one line. */
  inline?: boolean;
  /** Stands before the submit button. */
  beside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Form({ onSubmit, submit, draft, isDangerous, inline, beside, children }: FormProps): VNode {
  const [{ isBusy, error }, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  const kept = useFormDraft(draft);
  const handle = async (form: HTMLFormElement): Promise<void> => {
    const data = new FormData(form);
    setState({ isBusy: true });
    try {
      await onSubmit((name) => (data.get(name) as string | null) ?? "", form);
      kept.forget();
      setState({ isBusy: false });
    } catch (failure) {
      setState({ isBusy: false, error: (failure as Error).message });
    }
  };
  return (
    <form
      ref={kept.form}
      class={inline ? "inline" : "stack"}
      onInput={kept.note}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy) void handle(event.currentTarget);
      }}
    >
      {children}
      {error && !inline && <Notice tone="bad">{error}</Notice>}
      <div class="row end">
        {beside}
        <button type="submit" class={isDangerous ? "primary danger" : "primary"} aria-busy={isBusy}>
          {submit}
        </button>
      </div>
      {error && inline && <Notice tone="bad">{error}</Notice>}
    </form>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }): VNode {
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

interface ChoiceProps<Value> {
  /** The text of each value. */
  options: Partial<Record<Value & string, string>>;
  name?: string;
  label?: string;
  /** With `onChange` it is the value; without, it is shown until the person chooses. */
  value?: Value;
  onChange?: (value: Value) => void;
}

export function Choice<Value extends string>({ options, name, label, value, onChange }: ChoiceProps<Value>): VNode {
  const [chosen, setChosen] = useState<Value>();
  return (
    <select
      name={name}
      aria-label={label}
      value={chosen ?? value ?? Object.keys(options)[0]}
      onChange={(event) => (onChange ?? setChosen)(event.currentTarget.value as Value)}
    >
      {Object.entries<string | undefined>(options).map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Switch(props: { label: string; checked: boolean; onChange: (checked: boolean) => unknown }): VNode {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

/** Tells what is typed at each pause, but not the letters that an input method has yet to turn into words. */
export function FindBox(props: { label: string; value?: string; onFind: (text: string) => void }): VNode {
  const { label, value, onFind } = props;
  const input = useRef<HTMLInputElement>(null);
  const pause = useRef({ timer: 0, onFind }).current;
  pause.onFind = onFind;
  const find = (text: string | undefined): void => {
    clearTimeout(pause.timer);
    if (text !== undefined) pause.timer = window.setTimeout(() => pause.onFind(text), TYPING_PAUSE_MS);
  };
  useEffect(() => () => find(undefined), []);
  useEffect(() => {
    const { current } = input;
    if (current && value !== undefined && document.activeElement !== current) current.value = value;
  }, [value]);
  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      onInput={(event) => find(event.isComposing ? undefined : event.currentTarget.value)}
      onCompositionEnd={(event) => find(event.currentTarget.value)}
    />
  );
}

export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
