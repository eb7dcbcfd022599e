import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { WordList } from "../../search/store/settings.ts";
import { path, send } from "../lib/api.ts";
import { useGet } from "../lib/resource.ts";
import { formatNumber, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { type Entered, Field, FindBox, Form, linesOf } from "../ui/form.tsx";
import { Card } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";

const MOST_SHOWN = 200;

export function WordLists(): VNode {
  return (
    <>
      <Words
        list="dictionary"
        title={t("Dictionary", "词典")}
        hint={t("Terms of your field, for suggestions, pinyin and spelling.", "专业术语，用于搜索建议、拼音和纠错。")}
      />
      <Words
        list="synonyms"
        title={t("Synonyms", "同义词")}
        hint={t("Groups of words between commas. Each finds the others.", "每组词语用逗号分隔，组内词语可以互相搜到。")}
      />
      <Words
        list="blocked"
        title={t("Blocked words", "屏蔽词")}
        hint={t("Never searched for, suggested or logged.", "不会被搜索、推荐或记录。")}
      />
    </>
  );
}

function Words({ list, title, hint }: { list: WordList; title: string; hint: string }): VNode {
  const words = useGet<{ items: string[] }>(path`index/words/${list}`);
  const [wanted, setWanted] = useState("");
  const add = async (entered: Entered, form: HTMLFormElement): Promise<void> => {
    await send("POST", path`index/words/${list}`, { entries: linesOf(entered("entries")) });
    form.reset();
    words.reload();
  };
  const remove = (entry: string): Promise<void> =>
    send("POST", path`index/words/${list}/remove`, { entries: [entry] }).then(words.reload);
  const finder = (wanted !== "" || (words.data?.items.length ?? 0) > MOST_SHOWN) && (
    <FindBox label={`${t("Find in", "查找")} ${title}`} onFind={setWanted} />
  );
  return (
    <Card title={title} hint={hint} actions={finder}>
      <Loaded from={words}>
        {({ items }) => {
          const found = items.filter((entry) => entry.includes(wanted));
          const more = formatNumber(found.length - MOST_SHOWN);
          return (
            <div class="chips">
              {found.slice(0, MOST_SHOWN).map((entry) => (
                <span key={entry} class="chip">
                  {entry}
                  <Button
                    kind="quiet"
                    icon="close"
                    label={`${t("Remove", "删除")} ${entry}`}
                    onClick={() => remove(entry)}
                  />
                </span>
              ))}
              {found.length > MOST_SHOWN && <small>{t(`and ${more} more`, `还有 ${more} 个`)}</small>}
              {found.length === 0 && <small>{t("There are none.", "暂无内容。")}</small>}
            </div>
          );
        }}
      </Loaded>
      <Form inline draft={`words:${list}`} submit={t("Add", "添加")} onSubmit={add}>
        <Field label={t("New entries, one a line", "新条目（每行一个）")}>
          <textarea name="entries" rows={1} required />
        </Field>
      </Form>
    </Card>
  );
}
