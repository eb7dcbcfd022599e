import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Query } from "../lib/location.ts";
import { type Resource, useGet } from "../lib/resource.ts";
import { t } from "../lib/text.ts";
import { Button } from "./button.tsx";
import { Icon } from "./icon.tsx";

type Cursor = string | number;

/** One page at a time of a list that the API gives as `{ items, next }`. */
export function usePages<Answer extends { next?: Cursor | null }>(
  address: string | undefined,
  query: Query = {},
  { refreshMs, keepsLast = false }: { refreshMs?: number; keepsLast?: boolean } = {},
): Resource<Answer> & { pager: VNode | null; page: number } {
  const list = JSON.stringify([address, query]);
  const [walked, setWalked] = useState({ list, cursors: [] as Cursor[] });
  // Coming back to a list starts at its first page again.
  if (walked.list !== list) setWalked({ list, cursors: [] });
  const cursors = walked.list === list ? walked.cursors : [];
  const resource = useGet<Answer>(
    address,
    { ...query, after: cursors.at(-1) },
    { keepsLast: keepsLast || cursors.length > 0, refreshMs },
  );
  const next = resource.data?.next ?? undefined;
  const turn = (to: Cursor[]) => (): void => setWalked({ list, cursors: to });
  const pager =
    cursors.length === 0 && next === undefined ? null : (
      <Pager
        page={cursors.length + 1}
        onPrevious={cursors.length > 0 ? turn(cursors.slice(0, -1)) : undefined}
        onNext={next === undefined ? undefined : resource.isLoading ? () => undefined : turn([...cursors, next])}
      />
    );
  return { ...resource, pager, page: cursors.length + 1 };
}

interface PagerProps {
  page: number;
  pages?: number;
  onPrevious?: () => void;
  onNext?: () => void;
}

export function Pager({ page, pages, onPrevious, onNext }: PagerProps): VNode {
  return (
    <div class="pager">
      <Button repeats icon="left" disabled={!onPrevious} onClick={() => onPrevious?.()}>
        {t("Previous", "上一页")}
      </Button>
      <span class="muted">
        {pages ? t(`Page ${page} of ${pages}`, `第 ${page} / ${pages} 页`) : t(`Page ${page}`, `第 ${page} 页`)}
      </span>
      <Button repeats disabled={!onNext} onClick={() => onNext?.()}>
        {t("Next", "下一页")}
        <Icon name="right" />
      </Button>
    </div>
  );
}
