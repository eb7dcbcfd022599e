import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { FilterReport, TrialReport } from "../../authoring/trial/report.ts";
import { counted, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Choice } from "../ui/form.tsx";
import { When } from "../ui/layout.tsx";
import { Badge, Empty } from "../ui/states.tsx";
import { Table, valueColumn } from "../ui/table.tsx";
import { PagePane, type TrialOrder } from "./page-pane.tsx";

/** The filter that is looked at, and the key whose matches are marked. */
export interface Focus {
  filter?: string;
  key?: string;
}

interface TrialPanesProps {
  trial: TrialReport;
  /** What gave the trial. */
  order: TrialOrder;
  /** The rule as it is now. */
  text: string;
  focus: Focus;
  onFocus: (focus: Focus) => void;
  onEdit: (text: string) => void;
}

export function TrialPanes({ trial: { filters }, order, text, focus, onFocus, onEdit }: TrialPanesProps): VNode | null {
  const [pageId, setPageId] = useState<string>();
  const [showsSource, setShowsSource] = useState(false);
  const filter = filters.find(({ id }) => id === focus.filter) ?? filters[0];
  if (!filter) return null;
  const page = filter.pages.find(({ id }) => id === pageId) ?? filter.pages[0];
  return (
    <div class="stack close trial">
      <div class="row" role="group" aria-label={t("Filters", "过滤器")}>
        {filters.map(({ id, rowCount }) => (
          <Button key={id} pressed={id === filter.id} onClick={() => onFocus({ filter: id })}>
            {id} <small>{counted(rowCount, "row", "行")}</small>
          </Button>
        ))}
      </div>
      {page ? (
        <>
          <div class="row nowrap addresses">
            <Choice<string>
              label={t("Page", "页面")}
              options={Object.fromEntries(filter.pages.map(({ id, url }) => [id, url]))}
              value={page.id}
              onChange={setPageId}
            />
            <small class="muted fetched">
              {t("Fetched ", "抓取于 ")}
              <When time={page.fetchedAt} />
            </small>
            <Button icon="code" pressed={showsSource} onClick={() => setShowsSource(!showsSource)}>
              {t("Source", "源代码")}
            </Button>
          </div>
          <PagePane
            key={page.id}
            {...{ order, text, page, showsSource, onEdit }}
            focus={{ filter: filter.id, key: focus.key }}
            ownKeys={filter.keys.map(({ id }) => id)}
            onKey={(key) => onFocus({ filter: filter.id, key })}
          />
        </>
      ) : (
        <Empty icon="file" title={t("This filter read no page of its own", "该过滤器没有读取自己的页面")} />
      )}
      <Rows filter={filter} chosen={focus.key} onKey={(key) => onFocus({ filter: filter.id, key })} />
    </div>
  );
}

function Rows({
  filter,
  chosen,
  onKey,
}: {
  filter: FilterReport;
  chosen: string | undefined;
  onKey: (key?: string) => void;
}): VNode {
  const columns = filter.keys.map(({ id, type, fillRate }) => ({
    ...valueColumn<FilterReport["rows"][number]>(id, type),
    header: (
      <Button kind="quiet" pressed={id === chosen} onClick={() => onKey(id === chosen ? undefined : id)}>
        {id}
        <Badge tone={fillRate === 1 ? "good" : fillRate === 0 ? "bad" : "warn"}>{Math.floor(fillRate * 100)}%</Badge>
      </Button>
    ),
  }));
  return (
    <Table
      label={t("Rows", "提取结果")}
      empty={t("There are no rows.", "没有提取到任何行。")}
      rows={filter.rows}
      columns={columns}
    />
  );
}
