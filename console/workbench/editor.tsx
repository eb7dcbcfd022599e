import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic as Mark, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Language } from "../../app/server/parts/console/language.ts";
import { t } from "../lib/text.ts";
import { ruleLanguage } from "./completion.ts";

/** Something to say of a line, or of a stretch of it. Lines and columns count from 1. */
export interface Remark {
  severity: Mark["severity"];
  message: string;
  hint: string;
  line?: number;
  column?: number;
  length?: number;
}

interface EditorProps {
  text: string;
  language: Language;
  references: string[];
  /** None while the text is being checked. The earlier ones then move along with the edits. */
  remarks: Remark[] | undefined;
  /** The cursor goes there whenever this is a new object. */
  reveal: { line: number } | undefined;
  onChange: (text: string) => void;
  onLine: (line: number) => void;
  onSave: () => void;
}

const COLOURS = HighlightStyle.define([
  { tag: [tags.tagName, tags.angleBracket], color: "var(--accent)" },
  { tag: tags.attributeName, color: "var(--warn)" },
  { tag: [tags.comment, tags.processingInstruction], color: "var(--muted)", fontStyle: "italic" },
]);

export function Editor(props: EditorProps): VNode {
  const { text, remarks, reveal } = props;
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const save = { key: "Mod-s", run: (): boolean => (latest.current.onSave(), true) };
    view.current = new EditorView({
      parent: holder.current as HTMLElement,
      doc: latest.current.text,
      // Tab is left to move the focus, so that the keyboard is never trapped here.
      extensions: [
        [
          lineNumbers(),
          lintGutter(),
          history(),
          drawSelection(),
          highlightActiveLine(),
          indentOnInput(),
          autocompletion(),
        ],
        keymap.of([save, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
        ruleLanguage(latest.current.language, () => latest.current.references),
        syntaxHighlighting(COLOURS),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": t("The rule", "规则"), tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
          if (docChanged) latest.current.onChange(state.doc.toString());
          if (selectionSet) latest.current.onLine(state.doc.lineAt(state.selection.main.head).number);
        }),
      ],
    });
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const shown = view.current?.state.doc.toString() ?? text;
    if (shown !== text) view.current?.dispatch({ changes: smallestChange(shown, text) });
  }, [text]);

  useEffect(() => {
    const { current } = view;
    if (current && remarks)
      current.dispatch(
        setDiagnostics(
          current.state,
          remarks.flatMap((each) => markOf(each, current.state.doc)),
        ),
      );
  }, [remarks]);

  useEffect(() => {
    const { current } = view;
    if (!current || !reveal) return;
    const { doc } = current.state;
    current.dispatch({ selection: { anchor: doc.line(Math.min(reveal.line, doc.lines)).to }, scrollIntoView: true });
    current.focus();
  }, [reveal]);

  return <div class="editor" ref={holder} />;
}

/** Keeps the cursor and the scrolling where they are. */
function smallestChange(before: string, after: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

function markOf({ severity, message, hint, line: number, column, length }: Remark, doc: Text): Mark[] {
  if (!number || number > doc.lines) return [];
  const line = doc.line(number);
  const from = Math.min(line.to, line.from + (column ? column - 1 : Math.max(0, line.text.search(/\S/))));
  return [{ severity, message: `${message}\n${hint}`, from, to: Math.min(line.to, from + (length ?? Infinity)) }];
}
