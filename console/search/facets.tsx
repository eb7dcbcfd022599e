import type { VNode } from "preact";
import type { Facets, FacetValue } from "../../search/query/facets.ts";
import { formatNumber, t } from "../lib/text.ts";
import { searchHref, type SearchRequest } from "./request.ts";

/** The others are folded away. */
const FIRST_VALUES = 10;

export const facetTitles = (): Record<keyof Facets, string> => ({
  source: t("Source", "来源"),
  kind: t("Kind", "类型"),
  date: t("Month", "月份"),
});

export function FacetLists({ facets, request }: { facets: Facets; request: SearchRequest }): VNode {
  const names = Object.keys(facetTitles()) as (keyof Facets)[];
  const link = (name: keyof Facets, { value, count }: FacetValue): VNode => (
    <a
      key={value}
      href={searchHref(request, { [name]: request[name] === value ? undefined : value })}
      aria-current={request[name] === value}
    >
      <span>{value}</span>
      <small>{formatNumber(count)}</small>
    </a>
  );
  return (
    <aside class="facets" aria-label={t("Narrow the results", "筛选结果")}>
      {names.map((name) => {
        const [first, rest] = [facets[name].slice(0, FIRST_VALUES), facets[name].slice(FIRST_VALUES)];
        const more = formatNumber(rest.length);
        return (
          first.length > 0 && (
            <section key={name}>
              <h2>{facetTitles()[name]}</h2>
              {first.map((each) => link(name, each))}
              {rest.length > 0 && (
                <details>
                  <summary>{t(`${more} more`, `另有 ${more} 项`)}</summary>
                  {rest.map((each) => link(name, each))}
                </details>
              )}
            </section>
          )
        );
      })}
    </aside>
  );
}
