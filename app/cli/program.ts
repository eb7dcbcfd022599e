// Only the commands' shapes. Each one's code is loaded when it is run, which keeps every start quick.
import { Command, Option } from "commander";
import { version } from "../../engine/package.ts";
import { addArticleCommand } from "./commands/article.ts";
import { addEventsCommand } from "./commands/events.ts";
import { addSearchCommands } from "./commands/search.ts";
import { addStockCommands } from "./commands/stock.ts";
import { addServeCommands } from "./commands/serve.ts";
import { addUsersCommands } from "./commands/users.ts";
import { addReviewCommands } from "./commands/review.ts";
import { addClusterCommands } from "./commands/cluster.ts";
import { addInitCommands } from "./commands/init.ts";
import { addExplainCommands } from "./commands/explain.ts";
import { addDiscoveryCommands } from "./commands/discovery.ts";
import { addMediaCommands } from "./commands/media.ts";
import type { ExportOptions } from "./export.ts";
import { examples, paramOption, positiveInteger, stateOption } from "./options.ts";
import { arrangeHelp } from "./overview.ts";
import type { RunOptions } from "./run.ts";
import type { RunsOptions } from "./runs.ts";

export function createProgram(): Command {
  const program = new Command("sluice")
    .description("Turns a rule file into rows in a database, each exactly once.")
    .version(version)
    .exitOverride()
    .showHelpAfterError("(--help shows how it is used)");

  program
    .command("run")
    .description("run the tasks of rule files now; a run that was cut short goes on where it stopped")
    .argument("<file...>", "rule files")
    .addOption(paramOption())
    .addOption(stateOption())
    .option("--out <file>", "also write the run's records: .jsonl, .json, .csv, .xlsx, or - for standard output")
    .option("--fresh", "abandon a run that was cut short, and start again")
    .option("--accept-drift", "take this run's row counts and fill rates as the new normal")
    .addHelpText("after", examples("sluice run news.xml --param city=上海 --out news.csv"))
    .action(async (files: string[], options: RunOptions) => (await import("./run.ts")).run(files, options));

  program
    .command("check")
    .description("validate rule files, and show their filters, databases and schedule")
    .argument("<file...>", "rule files")
    .addOption(paramOption())
    .addHelpText("after", examples("sluice check news.xml"))
    .action(async (files: string[], options: Pick<RunOptions, "param">) =>
      (await import("./check.ts")).check(files, options.param),
    );

  program
    .command("retry")
    .description("take up only the failures of a task's last run")
    .argument("<task>", "the task's id, or its rule file")
    .addOption(stateOption())
    .addHelpText("after", examples("sluice retry news"))
    .action(async (task: string, options: RunOptions) => (await import("./run.ts")).retry(task, options));

  program
    .command("export")
    .description("write the latest published version of each of a task's records")
    .argument("<task>", "the task's id, or its rule file")
    .addOption(stateOption())
    .option("--out <file>", "a .jsonl, .json, .csv or .xlsx file, or - for standard output", "-")
    .addOption(
      new Option("--format <format>", "the format, where the file's name does not say it").choices([
        "jsonl",
        "json",
        "csv",
        "xlsx",
      ]),
    )
    .option("--database <id>", "the records of this <database> instead of the first")
    .addHelpText("after", examples("sluice export news --out news.xlsx"))
    .action(async (task: string, options: ExportOptions) => (await import("./export.ts")).exportRecords(task, options));

  program
    .command("runs")
    .description("show the history of runs, and what failed")
    .argument("[task]", "only this task: its id, or its rule file")
    .addOption(stateOption())
    .option("--limit <count>", "the most runs to show", positiveInteger, 20)
    .option("--json", "print a JSON array, with every run's failures")
    .addHelpText("after", examples("sluice runs news --json"))
    .action(async (task: string | undefined, options: RunsOptions) => (await import("./runs.ts")).runs(task, options));

  const extract = program
    .command("extract")
    .description("run a built-in filter class directly, without a rule file")
    .addHelpText("after", examples("sluice extract article story.html"));
  addArticleCommand(extract);
  addEventsCommand(extract);
  addStockCommands(program, extract);
  addSearchCommands(program);
  addInitCommands(program);
  addExplainCommands(program);
  addDiscoveryCommands(program);
  addServeCommands(program);
  addReviewCommands(program);
  addUsersCommands(program);
  addClusterCommands(program);
  addMediaCommands(program);
  arrangeHelp(program);
  return program;
}
