import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DiscoveryRequest, StartedDiscovery } from "../../app/server/parts/discovery/discover.ts";
import type { LibrarySummaries } from "../../app/server/parts/discovery/libraries.ts";
import { path, send } from "../lib/api.ts";
import { go, href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { t } from "../lib/text.ts";
import { Choice, type Entered, Field, Form, linesOf } from "../ui/form.tsx";
import { Card } from "../ui/layout.tsx";

type Way = "crawl" | NonNullable<DiscoveryRequest["provider"]>;

export function Discovery(): VNode {
  const libraries = useGet<LibrarySummaries>(path`libraries/keywords`).data?.items ?? [];
  const configured = useGet<{ items: Way[] }>(path`discovery/providers`).data?.items ?? [];
  const [way, setWay] = useState<Way>("crawl");
  const ways = {
    crawl: t("Crawl a site, best links first", "定向爬取网站，优先访问最相关的链接"),
    searxng: t("Ask SearXNG", "通过 SearXNG 搜索"),
    ...(configured.includes("brave") && { brave: t("Ask Brave", "通过 Brave 搜索") }),
    index: t("Ask our own index", "搜索本地索引"),
  };
  const start = async (entered: Entered): Promise<void> => {
    const request: DiscoveryRequest = {
      keywords: linesOf(entered("keywords")),
      library: entered("library") || undefined,
      from: linesOf(entered("from")),
      provider: way === "crawl" ? undefined : way,
      providerUrl: entered("providerUrl") || undefined,
      count: Number(entered("count")) || undefined,
      name: entered("name") || undefined,
    };
    go(href(["tasks", (await send<StartedDiscovery>("POST", path`discovery`, request)).task]));
  };
  return (
    <Card
      title={t("From keywords to a collection", "从关键词到资料集")}
      hint={t(
        "Saves and starts a task that finds articles on a topic, and indexes them.",
        "保存并启动一个任务，查找相关主题的文章并建立索引。",
      )}
    >
      <Form submit={t("Discover", "开始发现")} onSubmit={start}>
        <Field label={t("Keywords, one a line", "关键词（每行一个）")}>
          <textarea name="keywords" rows={3} />
        </Field>
        <Field label={t("Where to look", "查找方式")}>
          <Choice options={ways} value={way} onChange={setWay} />
        </Field>
        {way === "crawl" && (
          <Field label={t("Start addresses, one a line", "起始网址（每行一个）")}>
            <textarea name="from" rows={2} required />
          </Field>
        )}
        {way === "searxng" && (
          <Field label={t("The instance's address", "实例地址")}>
            <input name="providerUrl" type="url" required={!configured.includes("searxng")} />
          </Field>
        )}
        <div class="fields">
          <Field label={t("Also a library's keywords", "同时使用关键词库")}>
            <Choice
              name="library"
              options={{ "": t("None", "不使用"), ...Object.fromEntries(libraries.map(({ name }) => [name, name])) }}
            />
          </Field>
          <Field label={way === "crawl" ? t("Pages", "页面数") : t("Results for each keyword", "每个关键词的结果数")}>
            <input name="count" type="number" min={1} placeholder={way === "crawl" ? "100" : "20"} />
          </Field>
          <Field label={t("The task's name", "任务名称")}>
            <input name="name" placeholder={t("From the keywords", "默认取自关键词")} />
          </Field>
        </div>
      </Form>
    </Card>
  );
}
