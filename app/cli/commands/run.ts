import { type Command, Option } from "commander";
import { deferred } from "../deferred.ts";
import { examples, paramOption, positiveInteger, stateOption } from "../options.ts";

export function addRunCommands(program: Command): void {
  program
    .command("run")
    .description("run the tasks of rule files now; a run that was cut short goes on where it stopped")
    .argument("<file...>", "rule files")
    .addOption(paramOption())
    .addOption(stateOption())
    .option(
      "--out <file>",
      "also write the run's records: .jsonl, .json, .csv, .xlsx or .parquet, also with .gz or in s3://, or - for standard output",
    )
    .option("--fresh", "abandon a run that was cut short, and start again")
    .option("--replay", "read the responses that <http archive> has kept, and make no request")
    .option("--accept-drift", "take this run's row counts and fill rates as the new normal")
    .option("--json", "print each task's summary as a line of JSON")
    .addHelpText("after", examples("sluice run news.xml --param city=上海 --out news.csv"))
    .action(deferred(() => import("../run/launch.ts"), "launch"));

  program
    .command("check")
    .description("validate rule files, and show their filters, databases and schedule")
    .argument("<file...>", "rule files")
    .addOption(paramOption())
    .option("--json", "print the tasks' ids and the diagnostics as a JSON object")
    .addHelpText("after", examples("sluice check news.xml"))
    .action(deferred(() => import("../run/check.ts"), "check"));

  program
    .command("retry")
    .description("take up only the failures of a task's last run")
    .argument("<task>", "the task's id, or its rule file")
    .addOption(stateOption())
    .option("--json", "print each task's summary as a line of JSON")
    .addHelpText("after", examples("sluice retry news"))
    .action(deferred(() => import("../run/run.ts"), "retry"));

  exporting(program, "export")
    .description("write the latest published version of each of a task's records")
    .addHelpText("after", examples("sluice export news --out news.xlsx"))
    .action(deferred(() => import("../run/export.ts"), "exportRecords"));

  exporting(program, "changes")
    .description("write the new, changed and missing records of a task's last run")
    .option("--since <run or time>", "all changes after this run, or since a time such as 2026-03-01 or 7d")
    .addHelpText("after", examples("sluice changes prices", "sluice changes prices --since 7d --out week.xlsx"))
    .action(deferred(() => import("../run/export.ts"), "exportChanges"));

  program
    .command("forget")
    .description("delete a task's state, hashcodes and index entries, and leave its tables")
    .argument("<task>", "the task's id, or its rule file")
    .addOption(paramOption())
    .addOption(stateOption())
    .option("-y, --yes", "do not ask first on a terminal")
    .option("--dry-run", "only say what would go")
    .addHelpText("after", examples("sluice forget news"))
    .action(deferred(() => import("../run/forget.ts"), "forget"));

  program
    .command("runs")
    .description("show the history of runs, and what failed")
    .argument("[task]", "only this task: its id, or its rule file")
    .addOption(stateOption())
    .option("--limit <count>", "the most runs to show", positiveInteger, 20)
    .option("--json", "print a JSON array, with every run's failures")
    .addHelpText("after", examples("sluice runs news --json"))
    .action(deferred(() => import("../run/runs.ts"), "runs"));
}

function exporting(program: Command, name: string): Command {
  return program
    .command(name)
    .argument("<task>", "the task's id, or its rule file")
    .addOption(stateOption())
    .option(
      "--out <file>",
      "a .jsonl, .json, .csv, .xlsx or .parquet file, also with .gz or in s3://, or - for standard output",
      "-",
    )
    .addOption(
      new Option("--format <format>", "the format, where the file's name does not say it").choices([
        "jsonl",
        "json",
        "csv",
        "xlsx",
        "parquet",
      ]),
    )
    .option("--database <id>", "the records of this <database> instead of the first");
}
