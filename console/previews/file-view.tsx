import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { translate } from "../../messages/translate.ts";
import type { PreviewAnswer } from "../../services/previews/preview.ts";
import type { View } from "../../services/previews/view.ts";
import { path } from "../lib/api.ts";
import { queryString } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { formatBytes, t } from "../lib/text.ts";
import { Icon } from "../ui/icon.tsx";
import { SafeFrame } from "../ui/safe-frame.tsx";
import { Empty, Loaded, Loading, Notice } from "../ui/states.tsx";
import { PdfView } from "./pdf-view.tsx";
import { SheetsView } from "./sheets-view.tsx";
import { VideoView } from "./video-view.tsx";

export function FileView({ id, file }: { id: string; file: PreviewAnswer["files"][number] }): VNode {
  const view = useGet<View>(path`previews/view`, { id, file: file.key });
  const { data, reload } = view;
  // The server holds each of these questions for a moment.
  useEffect(() => void (data?.shownAs === "converting" && reload()), [data, reload]);
  const addressOf = (part?: string, download?: true): string =>
    path`previews/file` + queryString({ id, file: file.key, part, download });
  return (
    <>
      {data?.problem && <Notice tone="warn">{translate(data.problem.message)}</Notice>}
      <div class="row">
        <span class="muted grow address">
          {file.name} · {formatBytes(file.bytes)}
        </span>
        <a class="button" href={addressOf(undefined, true)} download>
          <Icon name="download" />
          {t("Download", "下载")}
        </a>
      </div>
      <Loaded from={view}>{(shown) => <Shown view={shown} name={file.name} addressOf={addressOf} />}</Loaded>
    </>
  );
}

function Shown({ view, name, addressOf }: { view: View; name: string; addressOf: (part?: string) => string }): VNode {
  const source = addressOf(view.converted);
  switch (view.shownAs) {
    case "converting":
      return (
        <Loading
          label={t("Converting it for the browser. This is done once.", "正在转换为浏览器可用的格式，只需转换一次。")}
        />
      );
    case "image":
      return <img class="picture" src={source} alt={name} />;
    case "pdf":
      return <PdfView source={source} name={name} />;
    case "page":
      return <SafeFrame html={view.content ?? ""} title={name} />;
    case "sheets":
      return <SheetsView sheets={view.sheets ?? []} name={name} />;
    case "text":
      return <article class="card prose">{view.content}</article>;
    case "audio":
      return <audio controls preload="metadata" src={source} aria-label={name} />;
    case "video":
      return <VideoView view={view} name={name} addressOf={addressOf} />;
    case "nothing":
      return <Empty icon="file" title={t("This file cannot be shown here", "无法在此显示该文件")} />;
  }
}
