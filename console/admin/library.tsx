import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DrawnKeywords } from "../../app/server/parts/discovery/discover.ts";
import type { LibraryAddition, LibraryEntries } from "../../app/server/parts/discovery/libraries.ts";
import { translate } from "../../messages/translate.ts";
import { path, send } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { confirmed, Dialog } from "../ui/dialog.tsx";
import { DownloadLinks } from "../ui/download-links.tsx";
import { type Entered, Field, FindBox, Form, linesOf } from "../ui/form.tsx";
import { Card, OutsideLink, When } from "../ui/layout.tsx";
import { usePages } from "../ui/pager.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { toast } from "../ui/toasts.tsx";

export function Library({ kind, name, onChange }: { kind: string; name: string; onChange: () => void }): VNode {
  const address = path`libraries/${kind}/${name}`;
  const mayDraw = useRole("admin") && kind === "keywords";
  const [containing, setContaining] = useState("");
  const [dialog, setDialog] = useState<"import" | "draw">();
  const entries = usePages<LibraryEntries>(address, { q: containing, limit: 25 });
  const changed = (): void => [entries.reload, onChange].forEach((tell) => tell());

  const add = async (to: string, body: object): Promise<void> => {
    const { added, duplicates, refused, refusals } = await send<LibraryAddition>("POST", address + to, body);
    toast(t(`${added} added, ${duplicates} there already`, `已添加 ${added} 个，${duplicates} 个已存在`));
    const [first] = refusals;
    if (first)
      toast(t(`${refused} refused. `, `${refused} 个被拒绝。`) + `${first.value}: ${translate(first.reason)}`, "bad");
    setDialog(undefined);
    changed();
  };
  const importFile = async (entered: Entered, form: HTMLFormElement): Promise<void> => {
    const file = new FormData(form).get("file") as File;
    await add("/import", { file: file.name, content: await base64Of(file), column: entered("column") || undefined });
  };
  const drop = async (): Promise<void> => {
    const consequence = t(
      "Its entries are lost, and tasks that read it will fail.",
      "其中的条目将丢失，读取它的任务将会失败。",
    );
    if (await confirmed(t(`Delete “${name}”?`, `删除“${name}”？`), consequence, t("Delete", "删除")))
      await send("DELETE", address).then(onChange);
  };

  return (
    <Card
      title={name}
      hint={`in="${kind}:${name}"`}
      actions={
        <>
          {kind === "keywords" && (
            <a class="button" href={href(["discovery"], { library: name })}>
              {t("Discover", "开始发现")}
            </a>
          )}
          {mayDraw && <Button onClick={() => setDialog("draw")}>{t("Draw from pages", "从网页提取")}</Button>}
          <Button icon="upload" onClick={() => setDialog("import")}>
            {t("Import", "导入")}
          </Button>
          <DownloadLinks address={`${address}/export`} formats={["txt", "csv", "xlsx"]} />
          <Button kind="quiet" icon="trash" label={t("Delete the library", "删除此库")} onClick={drop} />
        </>
      }
    >
      <Form
        inline
        draft={`library:${kind}:${name}`}
        submit={t("Add", "添加")}
        onSubmit={(entered, form) => add("", { entries: linesOf(entered("values")) }).then(() => form.reset())}
      >
        <Field label={t("New entries, one a line", "新条目（每行一个）")}>
          <textarea name="values" rows={2} required />
        </Field>
      </Form>
      <FindBox label={t("Find", "查找")} onFind={setContaining} />
      <Loaded from={entries}>
        {({ items }) => (
          <Table
            label={t("Entries", "条目列表")}
            empty={t("There are no entries.", "没有条目。")}
            rows={items}
            keyOf={({ id }) => id}
            columns={[
              { title: t("Entry", "条目"), cell: ({ value }) => <OutsideLink url={value} /> },
              { title: t("Added", "添加时间"), kind: "tight", cell: ({ addedAt }) => <When time={addedAt} /> },
              {
                title: "",
                kind: "actions",
                cell: ({ value }) => (
                  <Button
                    kind="quiet"
                    icon="close"
                    label={`${t("Remove", "删除")} ${value}`}
                    onClick={() => send("POST", `${address}/remove`, { entries: [value] }).then(changed)}
                  />
                ),
              },
            ]}
          />
        )}
      </Loaded>
      {entries.pager}
      {dialog === "import" && (
        <Dialog title={t("Import", "导入")} onClose={() => setDialog(undefined)}>
          <Form submit={t("Import", "导入")} onSubmit={importFile}>
            <Field label={t("A text, CSV or Excel file", "文本、CSV 或 Excel 文件")}>
              <input name="file" type="file" required accept=".txt,.csv,.tsv,.xlsx" />
            </Field>
            <Field
              label={t("Column", "列")}
              hint={t("Its header or number, if the table has several.", "表格有多列时，填写列名或序号。")}
            >
              <input name="column" />
            </Field>
          </Form>
        </Dialog>
      )}
      {dialog === "draw" && (
        <DrawKeywords onChoose={(values) => add("", { entries: values })} onClose={() => setDialog(undefined)} />
      )}
    </Card>
  );
}

function DrawKeywords(props: { onChoose: (keywords: string[]) => Promise<void>; onClose: () => void }): VNode {
  const [drawn, setDrawn] = useState<DrawnKeywords>();
  const draw = async (entered: Entered): Promise<void> =>
    setDrawn(await send<DrawnKeywords>("POST", path`discovery/keywords`, { pages: linesOf(entered("pages")) }));
  return (
    <Dialog title={t("Draw keywords from pages", "从网页提取关键词")} onClose={props.onClose}>
      <Form submit={t("Read them", "读取")} onSubmit={draw}>
        <Field label={t("Articles or forum threads, one address a line", "文章或论坛帖子的网址（每行一个）")}>
          <textarea name="pages" rows={3} required />
        </Field>
      </Form>
      {drawn?.failures.map(({ page, message }) => (
        <Notice key={page} tone="warn">{`${page}: ${translate(message)}`}</Notice>
      ))}
      {drawn && (
        <Form
          submit={t("Add the ticked ones", "添加所选")}
          onSubmit={(_, form) => props.onChoose(new FormData(form).getAll("keyword") as string[])}
        >
          <div class="chips">
            {drawn.keywords.map(({ keyword }) => (
              <label key={keyword} class="chip check">
                <input type="checkbox" name="keyword" value={keyword} defaultChecked />
                {keyword}
              </label>
            ))}
          </div>
        </Form>
      )}
    </Dialog>
  );
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error ?? new Error(file.name));
    reader.readAsDataURL(file);
  });
}
