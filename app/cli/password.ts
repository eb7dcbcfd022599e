import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { UsageError } from "../../engine/errors.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { translate } from "../../messages/translate.ts";

/** From a terminal, unseen, and twice if it is new; otherwise the first line of standard input. An argument would show in `ps`. */
export async function readPassword({ isNew }: { isNew: boolean }): Promise<string> {
  if (!process.stdin.isTTY) return decodeText(await buffer(process.stdin)).split(/[\r\n]/)[0] ?? "";
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true, historySize: 0 });
  const lines = terminal[Symbol.asyncIterator]();
  async function ask(prompt: string): Promise<string> {
    process.stderr.write(translate(prompt));
    const line = await lines.next();
    process.stderr.write("\n");
    if (line.done) throw new UsageError("cancelled", "no password was given; nothing was changed");
    return line.value;
  }
  try {
    const password = await ask("Password: ");
    if (!isNew || password === (await ask("Again: "))) return password;
    throw new UsageError("bad-password", "the two passwords differ; nothing was changed");
  } finally {
    terminal.close();
  }
}
