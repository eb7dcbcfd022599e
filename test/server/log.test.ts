import { expect, onTestFinished, test, vi } from "vitest";
import { openLog, withoutSecrets } from "../../app/server/log.ts";
import { newSecret } from "../../services/users/secrets.ts";

test.each([
  ["postgres://ann:p@ss@db.test/x failed", "postgres://db.test/x failed"],
  ["jdbc:mysql://db.test/x?user=a&password=b&ssl=1", "jdbc:mysql://db.test/x?user=a&password=***&ssl=1"],
  ["https://api.test/?key=abc&access_token=def", "https://api.test/?key=***&access_token=***"],
  [`GET /feeds/${newSecret("feed")}/atom`, "GET /feeds/***/atom"],
  ["Bearer abcdefghijklmnop and whsec_YWJj+/8=", "Bearer *** and ***"],
  ["https://site.test/@ann and ann@site.test", "https://site.test/@ann and ann@site.test"],
])("cleans %s", (text, clean) => expect(withoutSecrets(text)).toBe(clean));

test("cleans fields at any depth, and leaves out what an error carries besides its message", () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const { log, recent } = openLog("info");
  const err = Object.assign(new Error("no postgres://a:hunter2@db.test"), { client: { pass: "hunter2" } });
  log.child({ task: "t" }).error({ err, deep: [{ userPassword: "hunter2" }] }, "failed");
  expect(recent).toMatchObject([{ level: "error", message: "failed", fields: { task: "t" } }]);
  expect(JSON.stringify([recent, write.mock.calls])).not.toContain("hunter2");
});
