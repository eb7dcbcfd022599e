import type { VNode } from "preact";
import type { LibrarySummaries } from "../../app/server/parts/discovery/libraries.ts";
import { path, send } from "../lib/api.ts";
import { go, href, type Place } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { formatNumber, t } from "../lib/text.ts";
import { type Entered, Field, Form } from "../ui/form.tsx";
import { Card } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { Library } from "./library.tsx";

export function Libraries({ segments: [, kind = "", wanted] }: Place): VNode {
  const libraries = useGet<LibrarySummaries>(path`libraries/${kind}`);
  const all = libraries.data?.items ?? [];
  const current = all.find(({ name }) => name === wanted) ?? all[0];
  const create = async (entered: Entered, form: HTMLFormElement): Promise<void> => {
    const name = entered("name").trim();
    await send("POST", path`libraries/${kind}/${name}`, { entries: [] });
    form.reset();
    libraries.reload();
    go(href(["admin", kind, name]));
  };
  return (
    <>
      <Card
        title={kind === "urls" ? t("URL libraries", "网址库") : t("Keyword libraries", "关键词库")}
        hint={t(
          "Lists without duplicates, which a filter can take as its input.",
          "不含重复项的列表，可作为过滤器的输入。",
        )}
      >
        <Loaded from={libraries}>
          {() => (
            <div class="chips">
              {all.map(({ name, entries }) => (
                <a key={name} class="chip" href={href(["admin", kind, name])} aria-current={name === current?.name}>
                  {name} <small>{formatNumber(entries)}</small>
                </a>
              ))}
              {all.length === 0 && <small>{t("There are none yet.", "还没有任何库。")}</small>}
            </div>
          )}
        </Loaded>
        <Form inline submit={t("Create", "创建")} onSubmit={create}>
          <Field label={t("A new library's name", "新库名称")}>
            <input name="name" required />
          </Field>
        </Form>
      </Card>
      {current && <Library key={current.name} kind={kind} name={current.name} onChange={libraries.reload} />}
    </>
  );
}
