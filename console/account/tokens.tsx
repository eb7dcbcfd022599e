import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type * as z from "zod";
import type { TOKEN } from "../../app/server/parts/users/schemas.ts";
import { path, send } from "../lib/api.ts";
import { useGet } from "../lib/resource.ts";
import { hasRole, ROLES, SessionContext } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { confirmed, Dialog } from "../ui/dialog.tsx";
import { Choice, type Entered, Field, Form } from "../ui/form.tsx";
import { Card, When } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { roleNames } from "./roles.ts";

type Token = z.infer<typeof TOKEN>;

export function Tokens(): VNode {
  const tokens = useGet<{ items: Token[] }>(path`tokens`);
  const [isAdding, setAdding] = useState(false);
  const revoke = async ({ id, label }: Token): Promise<void> => {
    const consequence = t("Scripts that use it stop working at once.", "使用该令牌的脚本将立即失效。");
    if (!(await confirmed(t(`Revoke “${label}”?`, `撤销“${label}”？`), consequence, t("Revoke", "撤销")))) return;
    await send("DELETE", path`tokens/${id}`);
    tokens.reload();
  };
  return (
    <Card
      title={t("Tokens", "令牌")}
      hint={t("A script sends one as “Authorization: Bearer …”.", "脚本通过“Authorization: Bearer …”发送令牌。")}
      actions={
        <Button icon="plus" onClick={() => setAdding(true)}>
          {t("New token", "新建令牌")}
        </Button>
      }
    >
      {isAdding && <NewToken onAdd={tokens.reload} onClose={() => setAdding(false)} />}
      <Loaded from={tokens}>
        {({ items }) => (
          <Table
            stacks
            label={t("Tokens", "令牌列表")}
            empty={t("There are no tokens.", "还没有令牌。")}
            rows={items}
            keyOf={({ id }) => id}
            columns={[
              { title: t("Label", "名称"), cell: ({ label }) => label },
              { title: t("User", "用户"), cell: ({ user }) => user },
              { title: t("Role", "角色"), cell: ({ role }) => roleNames()[role] },
              { title: t("Last used", "上次使用"), cell: ({ usedAt }) => <When time={usedAt} /> },
              { title: t("Expires", "到期"), cell: ({ expiresAt }) => <When time={expiresAt} /> },
              {
                title: "",
                kind: "actions",
                cell: (token) => (
                  <Button
                    kind="quiet"
                    icon="trash"
                    label={`${t("Revoke", "撤销")} ${token.label}`}
                    onClick={() => revoke(token)}
                  />
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function NewToken({ onAdd, onClose }: { onAdd: () => void; onClose: () => void }): VNode {
  const { user } = useContext(SessionContext);
  const [secret, setSecret] = useState<string>();
  const add = async (entered: Entered): Promise<void> => {
    const wanted = { label: entered("label"), role: entered("role"), days: Number(entered("days")) || undefined };
    setSecret((await send<{ token: string }>("POST", path`tokens`, wanted)).token);
    onAdd();
  };
  const roles = ROLES.filter((role) => hasRole(user, role)).map((role) => [role, roleNames()[role]] as const);
  return (
    <Dialog title={t("New token", "新建令牌")} onClose={onClose}>
      {secret ? (
        <>
          <p>{t("Copy it now: it is not shown again.", "请立即复制，令牌不会再次显示。")}</p>
          <Copyable label={t("Token", "令牌")} text={secret} />
        </>
      ) : (
        <Form submit={t("Create", "创建")} onSubmit={add}>
          <Field label={t("Label", "名称")}>
            <input name="label" required />
          </Field>
          <Field label={t("Role", "角色")}>
            <Choice name="role" options={Object.fromEntries(roles)} />
          </Field>
          <Field
            label={t("Days until it expires", "有效天数")}
            hint={t("Empty: until it is revoked.", "留空则在撤销前一直有效。")}
          >
            <input name="days" type="number" min={1} />
          </Field>
        </Form>
      )}
    </Dialog>
  );
}
