import { type Command, InvalidArgumentError } from "commander";
import type { Want } from "../../../services/authoring/init/draft.ts";
import type { InitFlags } from "../init.ts";
import { examples } from "../options.ts";

function addWant(written: string, earlier: Want[] = []): Want[] {
  const [, id, text = ""] = /^([^=]+)=(.*)$/s.exec(written) ?? [];
  if (id === undefined) throw new InvalidArgumentError('Write name="text", such as title="Gold pan".');
  // Typographic quotes reach the command, since no shell takes them for its own.
  return [...earlier, { id: id.trim(), text: text.trim().replace(/^“(.*)”$/s, "$1") }];
}

export function addInitCommands(program: Command): void {
  program
    .command("init")
    .description("write a rule for a list page and the pages that it links to")
    .argument("<url>", "the list's address, or a saved page")
    .option("--out <file>", "write the rule to this file, and not to standard output")
    .option("--force", "replace that file if it exists")
    .option("--want <name=text>", "derive a key from a text on the list or a detail page; repeatable", addWant)
    .option("--render", "read the pages in a browser, for a list that scripts fill in")
    .option("--user <name>", "log in with this name; the password is asked for, or read from standard input")
    .option("--json", "print the rule, sample records and notes as JSON")
    .addHelpText(
      "after",
      examples(
        "sluice init https://shop.example/ --out shop.xml",
        'sluice init https://shop.example/ --want name="Gold pan" --want sku=P-014',
      ),
    )
    .action(async (url: string, flags: InitFlags) => (await import("../init.ts")).init(url, flags));
}
