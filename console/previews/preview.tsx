import type { VNode } from "preact";
import type { PreviewAnswer } from "../../services/previews/preview.ts";
import { path } from "../lib/api.ts";
import { href, usePlace } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Card, OutsideLink, Page } from "../ui/layout.tsx";
import { SafeFrame } from "../ui/safe-frame.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { FileView } from "./file-view.tsx";

/** A value that is longer is something to read, and not a detail. */
const LONGEST_DETAIL = 300;

/** A document or a record, with its stored pages and files. */
export function Preview({ id }: { id: string }): VNode {
  const preview = useGet<PreviewAnswer>(path`previews`, { id });
  return (
    <Page title={preview.data?.title ?? t("Preview", "预览")} actions={<BackButton />}>
      <Loaded from={preview}>{(data) => <Parts id={id} preview={data} />}</Loaded>
    </Page>
  );
}

export function BackButton(): VNode | null {
  return history.length < 2 ? null : (
    <Button icon="left" onClick={() => history.back()}>
      {t("Back", "返回")}
    </Button>
  );
}

export function Parts({ id, preview: { values, pages, files } }: { id: string; preview: PreviewAnswer }): VNode {
  const { segments, query } = usePlace();
  const isAdmin = useRole("admin");
  const isText = ([name, text]: [string, string]): boolean => name === "body" || text.length > LONGEST_DETAIL;
  const texts = Object.entries(values).filter(isText);
  const named = (kind: string, name: string, alike: unknown[]): string =>
    alike.length > 1 ? `${kind}: ${name}` : kind;
  const parts = [
    ...pages.map(({ name, html }) => ({
      key: `page:${name}`,
      text: named(t("Stored page", "页面存档"), name, pages),
      content: <SafeFrame html={html} title={t("Stored page", "页面存档")} />,
    })),
    ...files.map((file) => ({
      key: file.key,
      text: file.name,
      content: <FileView key={file.key} id={id} file={file} />,
    })),
    ...texts.map(([name, text]) => ({
      key: `text:${name}`,
      text: named(t("Text", "正文"), name, texts),
      content: <article class="card prose">{text}</article>,
    })),
  ];
  const current = parts.find(({ key }) => key === query.get("part")) ?? parts[0];
  const tabs = parts.map(({ key, text }) => ({
    text,
    href: href(segments, { id, part: key }),
    isCurrent: key === current?.key,
  }));
  return (
    <div class={current ? "preview" : "stack"}>
      <div class="stack">
        {isAdmin && values.url?.startsWith("file:") && files[0]?.key !== "original" && (
          <Notice tone="info">
            {t("To show the file itself, add its folder under ", "如需显示原文件，请把它所在的文件夹添加到")}
            <a href={href(["admin", "settings"])}>{t("Settings", "设置")}</a>
            {t(".", "中。")}
          </Notice>
        )}
        {parts.length > 1 && <Tabs label={t("Parts", "内容")} tabs={tabs} replaces />}
        {current?.content}
      </div>
      <Card title={t("Details", "详情")}>
        <dl class="facts">
          {Object.entries(values)
            .filter((entry) => !isText(entry))
            .map(([name, text]) => (
              <>
                <dt>{name}</dt>
                <dd>
                  <OutsideLink url={text} />
                </dd>
              </>
            ))}
        </dl>
      </Card>
    </div>
  );
}
