import { type Command, Option } from "commander";
import type { Want } from "../../../authoring/init/draft.ts";
import { deferred } from "../deferred.ts";
import { assignment, examples, paramOption, positiveInteger, stateOption } from "../options.ts";

function addWant(written: string, earlier: Want[] = []): Want[] {
  const [id, text] = assignment(written, 'Write name="text", such as title="Gold pan".');
  // Typographic quotes reach the command, since no shell takes them for its own.
  return [...earlier, { id: id.trim(), text: text.trim().replace(/^“(.*)”$/s, "$1") }];
}

export function addAuthoringCommands(program: Command): void {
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
    .action(deferred(() => import("../authoring/init.ts"), "init"));

  program
    .command("test")
    .description("try a rule on a few cached pages, publish nothing, and explain what matches nothing")
    .argument("<file>", "a rule file")
    .option("--filter <id>", "show only this filter, with all its rows")
    .option("--task <id>", "only this task, of a file with several")
    .option("--pages <count>", "the most pages for each filter (default: 3)", positiveInteger)
    .option("--refresh", "fetch the pages again")
    .option("--watch", "try again whenever the rule is saved")
    .addOption(new Option("--save", "keep the pages and rows beside the rule, as a regression test").conflicts("watch"))
    .addOption(
      new Option("--check", "replay the saved pages, and compare the rows").conflicts(["save", "refresh", "pages"]),
    )
    .option("--json", "print a line of JSON for each task")
    .addOption(paramOption())
    .addOption(stateOption())
    .addHelpText("after", examples("sluice test news.xml --watch", "sluice test news.xml --check"))
    .action(deferred(() => import("../authoring/test.ts"), "test"));

  program
    .command("repair")
    .description("mend a rule whose site has changed, by comparing today's pages with the last good ones")
    .argument("<file>", "a rule file")
    .option("--write", "apply the diff to the file")
    .option("--task <id>", "only this task, of a file with several")
    .option("--json", "print a line of JSON for each task")
    .addOption(paramOption())
    .addOption(stateOption())
    .addHelpText("after", examples("sluice repair news.xml --write"))
    .action(deferred(() => import("../authoring/repair.ts"), "repair"));
}
