import type { VNode } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { Suggestion } from "../../search/assist/suggestions.ts";
import { path } from "../lib/api.ts";
import { useGet } from "../lib/resource.ts";
import { counted, t } from "../lib/text.ts";
import { Icon } from "../ui/icon.tsx";

const TYPING_PAUSE_MS = 90;

export function SearchBox({ query, onSearch }: { query: string; onSearch: (query: string) => void }): VNode {
  const [text, setText] = useState(query);
  /** What suggestions are wanted for. The letters that an input method has yet to turn into words are not. */
  const [asked, setAsked] = useState("");
  const [chosen, setChosen] = useState(-1);
  const list = useId();
  useEffect(() => setText(query), [query]);
  const { data: { items: suggestions } = { items: [] } } = useGet<{ items: Suggestion[] }>(
    asked.trim() ? path`search/suggestions` : undefined,
    { q: asked },
    { delayMs: TYPING_PAUSE_MS, keepsLast: true },
  );

  const ask = (value: string): void => {
    setAsked(value);
    setChosen(-1);
  };
  const search = (value: string): void => {
    ask("");
    setText(value);
    onSearch(value.trim());
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") ask("");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step === undefined || suggestions.length === 0) return;
    event.preventDefault();
    const places = suggestions.length + 1;
    setChosen(((chosen + 1 + step + places) % places) - 1);
  };

  return (
    <form
      role="search"
      class="search-box"
      onSubmit={(event) => {
        event.preventDefault();
        search(suggestions[chosen]?.query ?? text);
      }}
    >
      <Icon name="search" />
      <input
        role="combobox"
        aria-label={t("Search", "搜索")}
        aria-controls={list}
        aria-expanded={suggestions.length > 0}
        aria-autocomplete="list"
        aria-activedescendant={suggestions[chosen] && `${list}-${chosen}`}
        autoComplete="off"
        enterKeyHint="search"
        placeholder={t("Words, a “phrase”, title:word, pinyin…", "关键词、“短语”、title:词语、拼音…")}
        value={text}
        ref={focusIfEmpty}
        onInput={(event) => {
          setText(event.currentTarget.value);
          if (!event.isComposing) ask(event.currentTarget.value);
        }}
        onCompositionEnd={(event) => ask(event.currentTarget.value)}
        onKeyDown={onKeyDown}
        onBlur={() => ask("")}
      />
      <button type="submit" class="primary">
        {t("Search", "搜索")}
      </button>
      <ul id={list} role="listbox" aria-label={t("Suggestions", "搜索建议")} hidden={suggestions.length === 0}>
        {suggestions.map(({ query: suggested, hits }, index) => (
          <li
            key={suggested}
            id={`${list}-${index}`}
            role="option"
            aria-selected={index === chosen}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => search(suggested)}
          >
            {suggested}
            <small>{counted(hits, "result", "条结果")}</small>
          </li>
        ))}
      </ul>
    </form>
  );
}

function focusIfEmpty(input: HTMLInputElement | null): void {
  if (input?.value === "") input.focus();
}
