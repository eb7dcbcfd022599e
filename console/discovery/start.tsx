import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DiscoveryRequest, StartedDiscovery } from "../../app/server/parts/discovery/discover.ts";
import type { LibrarySummaries } from "../../app/server/parts/discovery/libraries.ts";
import { path, send } from "../lib/api.ts";
import { go, href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Choice, type Entered, Field, Form, linesOf } from "../ui/form.tsx";
import { Card } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";

type Way = "crawl" | NonNullable<DiscoveryRequest["provider"]>;

export function StartDiscovery({ library }: { library: string }): VNode {
  const libraries = useGet<LibrarySummaries>(path`libraries/keywords`);
  const providers = useGet<{ items: Way[] }>(path`discovery/providers`);
  return (
    <Card
      title={t("From keywords to a collection", "从关键词到资料集")}
      hint={t(
        "Starts a task that finds articles on a topic, and indexes them.",
        "启动一个任务，查找相关主题的文章并建立索引。",
      )}
    >
      <Loaded from={providers}>
        {({ items: configured }) => (
          <Loaded from={libraries}>
            {({ items }) => (
              <DiscoveryForm configured={configured} libraries={items.map(({ name }) => name)} library={library} />
            )}
          </Loaded>
        )}
      </Loaded>
    </Card>
  );
}

/** People write an address as they say it. */
const addressesIn = (text: string): string[] =>
  linesOf(text).map((line) => (line.includes("://") ? line : `https://${line}`));

function DiscoveryForm({
  configured,
  libraries,
  library,
}: {
  configured: Way[];
  libraries: string[];
  library: string;
}): VNode {
  const isAdmin = useRole("admin");
  const engine = configured.find((each) => each !== "index");
  const [way, setWay] = useState<Way>(engine ?? "crawl");
  const ways = {
    ...((isAdmin || configured.includes("searxng")) && { searxng: t("Ask SearXNG", "通过 SearXNG 搜索") }),
    ...(configured.includes("brave") && { brave: t("Ask Brave", "通过 Brave 搜索") }),
    crawl: t("Crawl a site, best links first", "定向爬取网站，优先访问最相关的链接"),
    index: t("Ask our own index", "搜索本地索引"),
  };
  const start = async (entered: Entered): Promise<void> => {
    const request: DiscoveryRequest = {
      keywords: linesOf(entered("keywords").replace(/[,，、;；]/g, "\n")),
      library: entered("library") || undefined,
      from: way === "crawl" ? addressesIn(entered("from")) : [],
      provider: way === "crawl" ? undefined : way,
      providerUrl: entered("providerUrl") || undefined,
      allow: linesOf(entered("allow")),
      count: Number(entered("count")) || undefined,
      name: entered("name").trim() || undefined,
      temporary: entered("temporary") !== "",
    };
    go(href(["tasks", (await send<StartedDiscovery>("POST", path`discovery`, request)).task, "records"]));
  };
  const noEngine = t(
    "To search the web, an admin names a SearXNG instance in the settings.",
    "如需搜索互联网，请管理员在设置中填写 SearXNG 实例。",
  );
  return (
    <Form draft="discovery" submit={t("Discover", "开始发现")} onSubmit={start}>
      <Field label={t("Keywords, one a line", "关键词（每行一个）")}>
        <textarea name="keywords" rows={3} />
      </Field>
      <Field label={t("Where to look", "查找方式")} hint={engine ? undefined : noEngine}>
        <Choice name="way" options={ways} value={way} onChange={setWay} />
      </Field>
      <div hidden={way !== "crawl"}>
        <Field label={t("Start addresses, one a line", "起始网址（每行一个）")}>
          <textarea name="from" rows={2} required={way === "crawl"} />
        </Field>
      </div>
      {isAdmin && way === "searxng" && (
        <Field label={t("The instance's address", "实例地址")}>
          <input name="providerUrl" type="url" required={!configured.includes("searxng")} />
        </Field>
      )}
      {isAdmin && way !== "crawl" && (
        <Field
          label={t("Private hosts that results may lie on", "结果可能所在的内网主机")}
          hint={t("One a line, besides those in the settings.", "每行一个；设置中已有的无需再填。")}
        >
          <textarea name="allow" rows={1} />
        </Field>
      )}
      <div class="fields">
        <Field label={t("Also a library's keywords", "同时使用关键词库")}>
          <Choice
            name="library"
            value={library}
            options={{ "": t("None", "不使用"), ...Object.fromEntries(libraries.map((name) => [name, name])) }}
          />
        </Field>
        <Field label={way === "crawl" ? t("Pages", "页面数") : t("Results for each keyword", "每个关键词的结果数")}>
          <input name="count" type="number" min={1} placeholder={way === "crawl" ? "100" : "20"} />
        </Field>
        <Field label={t("The task's name", "任务名称")}>
          <input name="name" placeholder={t("From the keywords", "默认取自关键词")} />
        </Field>
      </div>
      <label class="check">
        <input name="temporary" type="checkbox" defaultChecked />
        {t(
          "Temporary: discard it with its records after seven days, unless it is kept",
          "临时任务：七天后连同记录一起丢弃，除非选择保留",
        )}
      </label>
    </Form>
  );
}
