import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useDrafts } from "../lib/drafts.ts";

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

interface FormDraft {
  form: RefObject<HTMLFormElement | null>;
  note: (event: Event) => void;
  forget: () => void;
}

const isCheckbox = (control: Control): control is HTMLInputElement => control.type === "checkbox";

/** Keeps the controls that the person has changed, so that the others still show what the server has. */
export function useFormDraft(name: string | undefined): FormDraft {
  const drafts = useDrafts<Record<string, string | boolean>>();
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    for (const [field, value] of Object.entries((name && drafts.read(`form:${name}`)) || {})) {
      const control = form.current?.querySelector<Control>(`[name="${CSS.escape(field)}"]`);
      if (!control) continue;
      if (isCheckbox(control)) control.checked = value === true;
      else control.value = String(value);
      control.dispatchEvent(new Event("change"));
    }
  }, [name]);
  return {
    form,
    note({ target }) {
      const control = target as Control;
      if (!name || !control.name || ["password", "file"].includes(control.type)) return;
      const value = isCheckbox(control) ? control.checked : control.value;
      drafts.keep(`form:${name}`, { ...drafts.read(`form:${name}`), [control.name]: value });
    },
    forget: () => void (name && drafts.keep(`form:${name}`, undefined)),
  };
}
