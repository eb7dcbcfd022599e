import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { PageAnswer } from "../../app/server/parts/explain/trials.ts";
import type { Choice, PageReport, Picked } from "../../authoring/trial/report.ts";
import { ApiError, path, send } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { t } from "../lib/text.ts";
import { confirmed } from "../ui/dialog.tsx";
import { SafeFrame } from "../ui/safe-frame.tsx";
import { Loaded } from "../ui/states.tsx";
import { Picker } from "./picker.tsx";

export interface TrialOrder {
  file: string;
  text: string;
  task: string | undefined;
}

interface PagePaneProps {
  order: TrialOrder;
  text: string;
  page: PageReport;
  focus: { filter: string; key: string | undefined };
  /** The ids of the filter's keys. */
  ownKeys: string[];
  showsSource: boolean;
  onKey: (key: string | undefined) => void;
  onEdit: (text: string) => void;
}

const MOST_SOURCE_SHOWN = 500_000;
const MARKS = `*{cursor:crosshair!important}
body :hover:not(:has(:hover)){outline:1px dashed #0f6b66}
[data-control]{display:inline-block;min-width:2em;min-height:1.2em;padding:1px 6px;border:1px solid #888;border-radius:3px}
[data-control=field]{min-width:9em}
[data-mark~=row]{box-shadow:-3px 0 #0f6b66!important;background-color:#0f6b6612!important}
[data-mark~=key]{background-color:#ffe08a!important;color:#1c1c1c!important;outline:1px solid #c98a00}
[data-mark~=picked]{outline:2px solid #d4380d!important;outline-offset:1px}`;

function mayReplace(key: string): Promise<boolean> {
  return confirmed(
    t(`Replace the key ${key}?`, `替换字段 ${key}？`),
    t("It would read this element in place of what it reads now.", "该字段将改为读取此元素，不再读取原来的内容。"),
    t("Replace", "替换"),
  );
}

export function PagePane({ order, text, page, focus, ownKeys, showsSource, onKey, onEdit }: PagePaneProps): VNode {
  const content = useResource(page.fetchedAt, (signal) =>
    send<PageAnswer>("POST", path`trials/page`, { ...order, page: page.id }, signal),
  );
  const [shown, setShown] = useState<Document>();
  const [picked, setPicked] = useState<HTMLElement>();
  const latestText = useRef(text);
  latestText.current = text;
  const { rows, keys } = page.elements ?? {};
  const matches = focus.key === undefined ? undefined : keys?.[focus.key];

  useEffect(() => {
    if (!shown) return;
    const marked = { row: new Set(rows), key: new Set(matches), picked: new Set([Number(picked?.dataset.sluice)]) };
    for (const element of shown.querySelectorAll<HTMLElement>("[data-sluice]")) {
      const marks = Object.entries(marked).flatMap(([mark, numbers]) =>
        numbers.has(Number(element.dataset.sluice)) ? mark : [],
      );
      if (marks.length > 0) element.dataset.mark = marks.join(" ");
      else delete element.dataset.mark;
    }
  }, [shown, rows, matches, picked]);

  useEffect(() => {
    const first = shown?.querySelector("[data-mark~=key]") ?? shown?.querySelector("[data-mark~=row]");
    const frame = shown?.defaultView;
    // Not scrollIntoView, which would move the console's own page too.
    const top = first?.getBoundingClientRect().top ?? 0;
    if (frame && (top < 0 || top > frame.innerHeight - 40)) frame.scrollBy(0, top - frame.innerHeight / 4);
  }, [shown, focus.key]);

  const listen = (loaded: Document): void => {
    setShown(loaded);
    setPicked(undefined);
    loaded.addEventListener("click", (event) => {
      event.preventDefault();
      setPicked((event.target as Element).closest<HTMLElement>("[data-sluice]") ?? undefined);
    });
  };
  const pick = async (choice: Omit<Choice, "element">): Promise<void> => {
    const element = Number(picked?.dataset.sluice);
    const isOwn = choice.key !== undefined && ownKeys.includes(choice.key);
    if (isOwn && !(await mayReplace(choice.key ?? ""))) return;
    const request = { ...order, text, page: page.id, filter: focus.filter, element, ...choice, isNew: !isOwn };
    const edited = await send<Picked>("POST", path`trials/pick`, request).catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.code !== "key-exists") throw error;
      throw new Error(
        t(
          `Another filter has a key "${choice.key}", whose column would be renamed. Choose another name.`,
          `另一个过滤器已有字段“${choice.key}”，重名会导致该列被改名。请换一个名字。`,
        ),
      );
    });
    if (latestText.current !== text)
      throw new Error(t("You have edited the rule meanwhile. Try again.", "规则刚刚被你改动过，请再试一次。"));
    onEdit(edited.text);
    onKey(edited.id);
    setPicked(undefined);
  };

  return (
    <div class="stack close page-pane">
      <Loaded from={content}>
        {({ source, html }) =>
          showsSource || html === undefined ? (
            <pre class="source" role="region" aria-label={t("The page's source", "页面源代码")} tabIndex={0}>
              {source.slice(0, MOST_SOURCE_SHOWN)}
            </pre>
          ) : (
            <>
              <SafeFrame html={html} title={t("The page", "页面")} styles={MARKS} onLoad={listen} />
              <Picker page={shown} element={picked} onMove={setPicked} onPick={pick} />
            </>
          )
        }
      </Loaded>
    </div>
  );
}
