import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type * as z from "zod";
import type { USER } from "../../app/server/parts/users/schemas.ts";
import { roleNames } from "../account/roles.ts";
import { Tokens } from "../account/tokens.tsx";
import { path, send } from "../lib/api.ts";
import { useGet } from "../lib/resource.ts";
import { SessionContext } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { NewPassword, newPasswordIn } from "../shell/new-password.tsx";
import { Button } from "../ui/button.tsx";
import { confirmed, Dialog } from "../ui/dialog.tsx";
import { Choice, type Entered, Field, Form } from "../ui/form.tsx";
import { Card, When } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { attempt, toast } from "../ui/toasts.tsx";

type User = z.infer<typeof USER>;

export function Users(): VNode {
  const session = useContext(SessionContext);
  const users = useGet<{ items: User[] }>(path`users`);
  /** Whose password is being set; with no name, a new user's. */
  const [editing, setEditing] = useState<{ name?: string }>();

  const change = async (method: "PATCH" | "DELETE", name: string, changes?: object): Promise<void> => {
    await send(method, path`users/${name}`, changes).finally(users.reload);
    if (name === session.user?.name) session.reload();
    toast(t("Saved", "已保存"));
  };
  const remove = async (name: string): Promise<void> => {
    const consequence = t("Their tokens and subscriptions go too.", "其令牌和订阅也会一并删除。");
    if (await confirmed(t(`Remove ${name}?`, `删除 ${name}？`), consequence, t("Remove", "删除")))
      await change("DELETE", name);
  };
  const save = async (entered: Entered): Promise<void> => {
    const password = newPasswordIn(entered);
    if (editing?.name) await change("PATCH", editing.name, { password });
    else await send("POST", path`users`, { name: entered("name"), role: entered("role"), password }).then(users.reload);
    setEditing(undefined);
  };

  return (
    <>
      <Card
        title={t("Users", "用户")}
        hint={t(
          "Readers look and search. Editors also run tasks and review. Admins also write rules, which can run code.",
          "读者可以查看和搜索；编辑还可以运行任务和审核；管理员还可以编写规则（规则能够执行代码）。",
        )}
        actions={
          <Button icon="plus" onClick={() => setEditing({})}>
            {t("New user", "新建用户")}
          </Button>
        }
      >
        <Loaded from={users}>
          {({ items }) => (
            <Table
              stacks
              label={t("Users", "用户列表")}
              rows={items}
              keyOf={({ name }) => name}
              columns={[
                { title: t("Name", "用户名"), cell: ({ name }) => <strong>{name}</strong> },
                {
                  title: t("Role", "角色"),
                  cell: ({ name, role }) => (
                    <Choice
                      label={t(`Role of ${name}`, `${name} 的角色`)}
                      options={roleNames()}
                      value={role}
                      onChange={(chosen) => void attempt(() => change("PATCH", name, { role: chosen }))}
                    />
                  ),
                },
                { title: t("Added", "创建时间"), cell: ({ createdAt }) => <When time={createdAt} /> },
                {
                  title: "",
                  kind: "actions",
                  cell: ({ name }) => (
                    <>
                      <Button onClick={() => setEditing({ name })}>{t("Set password", "设置密码")}</Button>
                      <Button
                        kind="quiet"
                        icon="trash"
                        label={`${t("Remove", "删除")} ${name}`}
                        onClick={() => remove(name)}
                      />
                    </>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
      </Card>
      <Tokens />
      {editing && (
        <Dialog title={editing.name ?? t("New user", "新建用户")} onClose={() => setEditing(undefined)}>
          <Form submit={t("Save", "保存")} onSubmit={save}>
            {!editing.name && (
              <>
                <Field label={t("User name", "用户名")}>
                  <input name="name" required autoComplete="off" />
                </Field>
                <Field label={t("Role", "角色")}>
                  <Choice name="role" options={roleNames()} />
                </Field>
              </>
            )}
            <NewPassword />
          </Form>
        </Dialog>
      )}
    </>
  );
}
