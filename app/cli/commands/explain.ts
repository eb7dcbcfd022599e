import { type Command, Option } from "commander";
import type { RepairOptions } from "../explain/repair.ts";
import type { TestOptions } from "../explain/test.ts";
import { examples, paramOption, positiveInteger, stateOption } from "../options.ts";

export function addExplainCommands(program: Command): void {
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
    .action(async (file: string, options: TestOptions) => (await import("../explain/test.ts")).test(file, options));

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
    .action(async (file: string, options: RepairOptions) =>
      (await import("../explain/repair.ts")).repair(file, options),
    );

  // How the server starts the processes in which it tries rules.
  program
    .command("operations", { hidden: true })
    .action(async () => (await import("../../operations.ts")).performOperations());
}
