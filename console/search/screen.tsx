import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { SearchAnswer } from "../../app/server/parts/search/queries.ts";
import { get, path } from "../lib/api.ts";
import { go, type Place, queryString } from "../lib/location.ts";
import { useGet, useResource } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Preview } from "../previews/preview.tsx";
import { SubscribeButton } from "../subscriptions/subscribe-button.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Switch } from "../ui/form.tsx";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/layout.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { AdvancedForm } from "./advanced-form.tsx";
import { facetTitles } from "./facets.tsx";
import { requestIn, searchHref, type SearchRequest } from "./request.ts";
import { HITS_A_PAGE, Results } from "./results.tsx";
import { SearchBox } from "./search-box.tsx";

/** Marks a step of the browser's history whose search has been counted. */
const SHOWN = "shown";

export default function SearchScreen({ segments, query }: Place): VNode {
  return segments[1] === "document" ? <Preview id={query.get("id") ?? ""} /> : <Search request={requestIn(query)} />;
}

function Search({ request }: { request: SearchRequest }): VNode {
  const { q = "" } = request;
  const [isNarrowing, setNarrowing] = useState(false);
  const [isAdvanced, setAdvanced] = useState(false);
  const asked = useRef({ last: [] as (string | undefined)[], isSubmitted: false }).current;
  const answer = useResource(
    q ? queryString(request) : undefined,
    async (signal) => {
      // The log counts what people ask, and not each filter, order, reload or step back that shows it again.
      const log = asked.isSubmitted || (history.state !== SHOWN && !asked.last.includes(q));
      Object.assign(asked, { last: [q], isSubmitted: false });
      history.replaceState(SHOWN, "");
      const found = await get<SearchAnswer>(
        path`search`,
        { ...request, facets: true, limit: HITS_A_PAGE, log },
        signal,
      );
      asked.last = [q, found.searchedFor?.query];
      return found;
    },
    { keepsLast: true },
  );
  const search = (next: string): void => {
    const narrowed = { ...request, q: next, within: [...request.within, q], rewrite: undefined };
    const address = searchHref(isNarrowing && q && next !== q ? narrowed : { q: next, sort: request.sort });
    asked.isSubmitted = true;
    if (address === location.hash) answer.reload();
    else go(address);
  };
  return (
    <Page
      title={t("Search", "搜索")}
      actions={
        q && <SubscribeButton to={{ search: savedSearch(request) }} respelled={answer.data?.searchedFor?.query} />
      }
    >
      <SearchBox query={q} onSearch={search} />
      <div class="row">
        <Button kind="quiet" icon="settings" onClick={() => setAdvanced(true)}>
          {t("Advanced", "高级搜索")}
        </Button>
        {q && (
          <Switch
            label={t("Search within these results", "在结果中搜索")}
            checked={isNarrowing}
            onChange={setNarrowing}
          />
        )}
        <Filters request={request} />
      </div>
      {useRole("editor") && !answer.data?.total && <EmptyIndex />}
      {q ? (
        <Loaded from={answer}>{(data) => <Results answer={data} request={request} />}</Loaded>
      ) : (
        <Empty icon="search" title={t("Search everything that was indexed", "搜索所有已索引的内容")}>
          {t(
            "Chinese and English, with and, or, -word, phrases and fields. Your browser can add this search to its address bar.",
            "支持中英文，可使用 and、or、-词语、短语和字段。也可以把此搜索添加到浏览器的地址栏。",
          )}
        </Empty>
      )}
      {isAdvanced && (
        <Dialog title={t("Advanced search", "高级搜索")} onClose={() => setAdvanced(false)}>
          <AdvancedForm onDone={() => setAdvanced(false)} />
        </Dialog>
      )}
    </Page>
  );
}

const INDEX_FILTER = `<filter id="searchable" class="index" in="detail.body">
  <key id="title" value="\${detail.title}"/>
</filter>`;

/** Collecting records does not make them searchable, which a newcomer cannot know. */
function EmptyIndex(): VNode | null {
  if (useGet<{ documents: number }>(path`index`).data?.documents !== 0) return null;
  return (
    <Notice tone="info">
      {t(
        "Nothing is indexed yet. To make a task's records searchable, add a filter like this to its rule, and run it:",
        "索引还是空的。要让任务的记录可被搜索，请在规则中加入类似下面的过滤器，然后运行：",
      )}
      <pre class="snippet">{INDEX_FILTER}</pre>
    </Notice>
  );
}

/** As it was typed: people subscribe to words that no document has yet, and those are the ones that get respelled. */
function savedSearch(request: SearchRequest): SearchRequest & { q: string } {
  return { ...request, q: request.q ?? "", sort: undefined, page: undefined, rewrite: undefined };
}

/** What narrows the search. Each is a link to the search without it. */
function Filters({ request }: { request: SearchRequest }): VNode {
  const titles = { ...facetTitles(), scope: t("Look in", "搜索范围") };
  const filters = [
    ...request.within.map((query) => ({
      text: `${t("Within", "范围")}: ${query}`,
      without: { within: request.within.filter((other) => other !== query) },
    })),
    ...(Object.keys(titles) as (keyof typeof titles)[]).flatMap((name) =>
      request[name] ? { text: `${titles[name]}: ${request[name]}`, without: { [name]: undefined } } : [],
    ),
  ];
  return (
    <div class="chips">
      {filters.map(({ text, without }) => (
        <a key={text} class="chip" href={searchHref(request, without)} aria-label={`${t("Remove", "移除")} ${text}`}>
          {text}
          <Icon name="close" />
        </a>
      ))}
    </div>
  );
}
