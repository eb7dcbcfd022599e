import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { WrittenRuleBody } from "../../app/server/parts/init.ts";
import { translate } from "../../messages/translate.ts";
import type { RuleFile } from "../../services/tasks/schemas.ts";
import { ApiError, path, send } from "../lib/api.ts";
import { go, href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { type Entered, Field, Form, linesOf } from "../ui/form.tsx";
import { Icon } from "../ui/icon.tsx";
import { Card, Page } from "../ui/layout.tsx";
import { Badge, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { toast } from "../ui/toasts.tsx";
import { draftedFiles, keepDraft } from "./drafts.ts";

const editHref = (file: string): string => href(["workbench", "edit"], { file });

function bareRule(id: string, url: string): string {
  const start = url.replaceAll("&", "&amp;").replaceAll('"', "&quot;").replaceAll("<", "&lt;").replaceAll("$", "%24");
  return `<task id="${id}">\n  <filter id="list" in="${start}">\n    <key id="title" css="title"/>\n  </filter>\n</task>\n`;
}

/** The server's own advice names options of the command. */
const adviceByCode = (): Partial<Record<string, string>> => ({
  "needs-login": t(
    "The site asks for a login. Give its user name and password.",
    "该网站需要登录，请填写网站的用户名和密码。",
  ),
  "needs-render": t(
    "Scripts seem to build this page, and no browser could get its list. Check that the server has Chromium, or give the address of the JSON that the page loads.",
    "该页面似乎由脚本生成，但浏览器未能读到列表。请确认服务器已安装 Chromium，或填写页面所加载 JSON 的网址。",
  ),
});

/** `url` comes from the bookmarklet. Any site can link here, so it is only filled in, and nothing is fetched unasked. */
export function Start({ url }: { url: string }): VNode {
  const files = useGet<{ items: RuleFile[] }>(path`rules`);
  const saved = files.data?.items ?? [];
  const drafts = draftedFiles();
  const [areOptionsShown, setOptionsShown] = useState(false);

  const taken = [...drafts, ...saved.map(({ name }) => name)].map((name) => name.replace(/\.xml$/i, ""));
  const begin = (id: string, text: string): void => {
    keepDraft(`${id}.xml`, { text });
    go(editHref(`${id}.xml`));
  };
  const write = async (entered: Entered): Promise<void> => {
    const want = linesOf(entered("want")).map((line, index) => {
      const [, key = `key${index + 1}`, text = line] = /^([\p{L}_][\p{L}\p{N}_-]*)\s*[=＝]\s*(.+)$/u.exec(line) ?? [];
      return [key, text] as const;
    });
    const login = entered("user") ? { user: entered("user"), password: entered("password") } : undefined;
    const order = {
      url: entered("url"),
      want: Object.fromEntries(want),
      render: entered("render") !== "",
      login,
      taken,
    };
    const written = await send<WrittenRuleBody>("POST", path`init`, order).catch((error: unknown) => {
      const advice = error instanceof ApiError ? adviceByCode()[error.code] : undefined;
      if (!advice) throw error;
      setOptionsShown(true);
      throw new Error(advice);
    });
    const inBrowser = t(
      "Scripts build this list, so the rule reads it in a browser.",
      "该列表由脚本生成，规则将使用浏览器读取。",
    );
    const fromData = t(
      "Scripts build this list. The rule asks for the JSON behind it, and needs no browser for that.",
      "该列表由脚本生成。规则直接请求其背后的 JSON，无需浏览器。",
    );
    if (written.source !== "page" && !order.render) toast(written.source === "data" ? fromData : inBrowser);
    for (const note of written.notes) toast(translate(note), "bad");
    begin(written.id, written.rule);
  };
  const writeByHand = (): void => {
    const address = document.querySelector<HTMLInputElement>("input[name=url]");
    const isTaken = (id: string): boolean => taken.includes(id) || saved.some(({ tasks }) => tasks.includes(id));
    let id = "task";
    for (let number = 2; isTaken(id); number++) id = `task-${number}`;
    if (address?.reportValidity()) begin(id, bareRule(id, address.value));
  };

  return (
    <Page title={t("Workbench", "规则工作台")}>
      <Card
        title={t("A new task from an address", "根据网址新建任务")}
        hint={t(
          "Give a page that lists what you want. Its rows, pager and detail pages are worked out for you.",
          "填入列表页的网址，系统会自动识别列表行、分页和详情页。",
        )}
      >
        <Form
          submit={t("Write the rule", "生成规则")}
          onSubmit={write}
          beside={<Button onClick={writeByHand}>{t("Write it myself", "手动编写")}</Button>}
        >
          <Field label={t("The list page's address", "列表页网址")}>
            <input name="url" type="url" required placeholder="https://" defaultValue={url} />
          </Field>
          <details open={areOptionsShown} onToggle={(event) => setOptionsShown(event.currentTarget.open)}>
            <summary>{t("Examples and options", "示例与选项")}</summary>
            <div class="stack">
              <Field label={t("Texts that you want, one a line", "想要提取的文字（每行一个）")}>
                <textarea name="want" rows={2} placeholder={t("price = 12.50", "价格 = 12.50")} />
              </Field>
              <label class="check">
                <input name="render" type="checkbox" />
                {t("Scripts build the page: read it in a browser", "页面由脚本生成：使用浏览器读取")}
              </label>
              <div class="fields">
                <Field label={t("The site's user name", "网站的用户名")}>
                  <input name="user" autoComplete="off" />
                </Field>
                <Field label={t("The site's password", "网站的密码")}>
                  <input name="password" type="password" autoComplete="new-password" />
                </Field>
              </div>
            </div>
          </details>
        </Form>
      </Card>
      <Card title={t("Rule files", "规则文件")}>
        <Loaded from={files}>
          {() => (
            <Table
              label={t("Rule files", "规则文件列表")}
              empty={t("There are none yet.", "还没有规则文件。")}
              rows={[...new Set([...drafts, ...saved.map(({ name }) => name)])].map((name) => ({
                ...saved.find((file) => file.name === name),
                name,
              }))}
              columns={[
                { title: t("File", "文件"), cell: ({ name }) => <a href={editHref(name)}>{name}</a> },
                { title: t("Tasks", "任务"), cell: ({ tasks }) => tasks?.join(", ") },
                {
                  title: t("State", "状态"),
                  kind: "tight",
                  cell: ({ name, isBroken }) =>
                    drafts.includes(name) ? (
                      <Badge tone="warn">{t("Not saved", "未保存")}</Badge>
                    ) : isBroken ? (
                      <Badge tone="bad">{t("Has a mistake", "有错误")}</Badge>
                    ) : (
                      <Badge tone="good">{t("Valid", "有效")}</Badge>
                    ),
                },
              ]}
            />
          )}
        </Loaded>
      </Card>
      <Bookmarklet />
    </Page>
  );
}

function Bookmarklet(): VNode {
  const workbench = new URL("#/workbench?url=", location.href).href;
  return (
    <div class="row muted">
      <a
        class="button"
        href={`javascript:void open(${JSON.stringify(workbench)}+encodeURIComponent(location.href),"_blank","noopener")`}
        onClick={(event) => event.preventDefault()}
      >
        <Icon name="link" />
        {t("Send to Sluicebox", "发送到 Sluicebox")}
      </a>
      {t(
        "Drag this to your bookmarks. On any page, it opens the workbench with that address.",
        "把它拖到书签栏。在任意网页上点击，即可带着该网址打开工作台。",
      )}
    </div>
  );
}
