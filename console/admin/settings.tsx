import type { VNode } from "preact";
import { useContext, useRef } from "preact/hooks";
import type { SettingValues } from "../../services/settings/settings.ts";
import { path, send } from "../lib/api.ts";
import { changesIn, isConflict, withAdviceOnConflict } from "../lib/conflicts.ts";
import { useGet } from "../lib/resource.ts";
import { SessionContext } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Choice, type Entered, Field, Form, linesOf } from "../ui/form.tsx";
import { Card } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";

function settingsIn(entered: Entered): SettingValues {
  return {
    publicSearch: entered("publicSearch") !== "",
    webhookHosts: linesOf(entered("webhookHosts")),
    discoveryHosts: linesOf(entered("discoveryHosts")),
    searxngUrl: entered("searxngUrl").trim(),
    previewFolders: linesOf(entered("previewFolders")),
    previewCacheMb: Number(entered("previewCacheMb")),
    mediaQuality: entered("mediaQuality") as SettingValues["mediaQuality"],
    thumbnailCount: Number(entered("thumbnailCount")),
    thumbnailTimes: entered("thumbnailTimes")
      .split(/[\s,，]+/)
      .filter(Boolean),
    clipStart: entered("clipStart").trim(),
    clipSeconds: Number(entered("clipSeconds")),
  };
}

export function Settings(): VNode {
  const session = useContext(SessionContext);
  const settings = useGet<SettingValues>(path`settings`);
  // A control that was changed here goes on showing what was saved from it, whatever another has saved since.
  const saved = useRef(new Map<string, unknown>()).current;
  const save = async (entered: Entered): Promise<void> => {
    const shown: Record<string, unknown> = { ...settings.data, ...Object.fromEntries(saved) };
    const changes = changesIn<Record<string, unknown>>(settingsIn(entered), shown);
    const seen = Object.fromEntries(Object.keys(changes).map((name) => [name, shown[name]]));
    await send("PATCH", path`settings`, { ...changes, seen })
      .catch((error: unknown) => {
        if (isConflict(error)) for (const name of Object.keys(changes)) saved.delete(name);
        throw withAdviceOnConflict(error);
      })
      .finally(settings.reload);
    for (const [name, value] of Object.entries(changes)) saved.set(name, value);
    session.reload();
    toast(t("Saved", "已保存"));
  };
  const oneALine = t("One a line.", "每行一个。");
  return (
    <Loaded from={settings}>
      {(values) => (
        <Form submit={t("Save", "保存")} onSubmit={save}>
          <Card title={t("Access", "访问")}>
            <label class="check">
              <input name="publicSearch" type="checkbox" defaultChecked={values.publicSearch} />
              {t("Anyone may search and preview, without signing in", "无需登录即可搜索和预览")}
            </label>
            <Field
              label={t(
                "Folders whose indexed files may be previewed and downloaded",
                "允许预览和下载其中已索引文件的文件夹",
              )}
              hint={oneALine}
            >
              <textarea
                name="previewFolders"
                rows={2}
                placeholder="/srv/documents"
                defaultValue={values.previewFolders.join("\n")}
              />
            </Field>
            <Field label={t("Private hosts that webhooks may call", "允许 Webhook 访问的内网主机")} hint={oneALine}>
              <textarea
                name="webhookHosts"
                rows={2}
                placeholder="hooks.internal:8080"
                defaultValue={values.webhookHosts.join("\n")}
              />
            </Field>
          </Card>
          <Card title={t("Discovery", "主题发现")}>
            <Field label={t("The SearXNG instance to ask", "要使用的 SearXNG 实例")}>
              <input
                name="searxngUrl"
                type="url"
                placeholder="https://searx.example"
                defaultValue={values.searxngUrl}
              />
            </Field>
            <Field label={t("Private hosts that discoveries may read", "允许主题发现访问的内网主机")} hint={oneALine}>
              <textarea
                name="discoveryHosts"
                rows={2}
                placeholder="wiki.internal"
                defaultValue={values.discoveryHosts.join("\n")}
              />
            </Field>
          </Card>
          <Card title={t("Audio and video", "音频与视频")}>
            <MediaFields values={values} />
          </Card>
        </Form>
      )}
    </Loaded>
  );
}

function MediaFields({ values }: { values: SettingValues }): VNode {
  const qualities = {
    low: t("Low, 480p", "低（480p）"),
    medium: t("Medium, 720p", "中（720p）"),
    high: t("High, 1080p", "高（1080p）"),
  };
  return (
    <div class="fields">
      <Field label={t("Quality", "画质")}>
        <Choice name="mediaQuality" options={qualities} value={values.mediaQuality} />
      </Field>
      <Field label={t("Thumbnails", "缩略图数量")}>
        <input name="thumbnailCount" type="number" required min={0} max={24} defaultValue={values.thumbnailCount} />
      </Field>
      <Field label={t("Their times", "缩略图时间点")} hint={t("Empty: evenly spread.", "留空则均匀分布。")}>
        <input name="thumbnailTimes" placeholder="5, 1:30, 50%" defaultValue={values.thumbnailTimes.join(", ")} />
      </Field>
      <Field label={t("The clip's start", "短片起点")}>
        <input name="clipStart" required defaultValue={values.clipStart} />
      </Field>
      <Field label={t("The clip's seconds", "短片秒数")} hint={t("0: no clip.", "0 表示不生成短片。")}>
        <input
          name="clipSeconds"
          type="number"
          required
          min={0}
          max={120}
          step="any"
          defaultValue={values.clipSeconds}
        />
      </Field>
      <Field label={t("Cache limit, MB", "缓存上限（MB）")}>
        <input name="previewCacheMb" type="number" required min={1} defaultValue={values.previewCacheMb} />
      </Field>
    </div>
  );
}
