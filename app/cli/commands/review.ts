import { type Command, Option } from "commander";
import { STATUSES } from "../../../services/review/types.ts";
import type { DecideOptions } from "../review/changing.ts";
import { deferred } from "../deferred.ts";
import { assignment, examples, positiveInteger, repeated, stateOption } from "../options.ts";

const reading = () => import("../review/reading.ts");
const changing = () => import("../review/changing.ts");

function pairs(text: string, earlier: [string, string][] = []): [string, string][] {
  return [...earlier, assignment(text, "Write the field's name, then =, then the rest.")];
}

export function addReviewCommands(program: Command): void {
  const review = program
    .command("review")
    .description("look at, edit, approve and reject the records that wait for a person")
    .addHelpText("after", examples("sluice review", "sluice review show 7", "sluice review approve 7 8"));
  const command = (name: string, description: string, ...lines: string[]): Command =>
    review
      .command(name, { isDefault: name === "list" })
      .description(description)
      .addOption(stateOption())
      .option("--json", "print JSON")
      .addHelpText("after", examples(...lines.map((line) => `sluice review ${name} ${line}`.trimEnd())));
  const withFilters = (each: Command): Command =>
    each
      .option("--task <id>", "only this task's records")
      .option("--run <number>", "only this run's", positiveInteger)
      .option("--match <words>", "only those whose title or address has these words")
      .option("--duplicates", "only those that have duplicates")
      .option("--no-duplicates", "only those that have none");
  const record = ["<id>", "the record's id in review", positiveInteger] as const;

  withFilters(command("list", "list the records, the oldest first", "--task news", "--status rejected"))
    .addOption(new Option("--status <status>", "only those with this status").choices(STATUSES).default("pending"))
    .option("--after <id>", "go on after this record", positiveInteger)
    .option("--limit <count>", "the most records to list", positiveInteger, 50)
    .action(deferred(reading, "list"));
  command("show", "show a record with its numbered blocks, its links and its duplicates", "7")
    .argument(...record)
    .action(deferred(reading, "show"));
  command("edit", "change a record", '7 --set title="Spring fair" --cut body=1,4-6', "7@2 --link 9")
    .argument("<id>", "the record's id; with @version, it must still be at that version")
    .option("--set <field=value>", "give a field a value, or none; repeatable", pairs)
    .option("--set-file <field=file>", "give a field the text of a file; repeatable", pairs)
    .option("--cut <field=blocks>", "cut out blocks, by the numbers that show gives; repeatable", pairs)
    .option("--reset <field>", "go back to what the site has; repeatable", repeated)
    .option("--link <record>", "link a record, by its id or its hashcode; repeatable", repeated)
    .option("--unlink <record>", "remove a link; repeatable", repeated)
    .action(deferred(changing, "edit"));
  command("related", "offer records to link: sub-pages, those of its run, and published ones", "7", "7 spring fair")
    .argument(...record)
    .argument("[words...]", "what to search for (default: its title)")
    .action(deferred(reading, "offer"));
  command("fetch", "fetch the links that remain in a record, as further records", "7")
    .argument(...record)
    .argument("[url...]", "only these links")
    .action(deferred(changing, "fetch"));
  for (const [name, description, example] of [
    ["approve", "check records, download their files and publish them", "--all --task news --no-duplicates"],
    ["reject", "turn records down for good", "--all --duplicates"],
    ["unpublish", "reject records, and take them out of the table, the index and the feeds", "--all --run 12"],
    ["reopen", "put records that were decided on back in the queue", "--all --run 12"],
  ] as const) {
    const decision = withFilters(command(name, description, "7 8@3", example))
      .argument("[id...]", "the records' ids; with @version, one must still be at that version")
      .option("--all", "all the records that match the options")
      .option("--note <text>", "a remark for the log")
      .action(async (ids: string[], options: DecideOptions) => (await changing()).decide(name, ids, options));
    const settled = ["rejected", "dropped", "published"];
    if (name === "reopen")
      decision.addOption(new Option("--status <status>", "with --all").choices(settled).default("rejected"));
  }
  command("publish", "publish what is approved but was held up, as by a database that was down", "").action(
    deferred(changing, "publish"),
  );
  command("log", "show who did what, the newest first", "", "7")
    .argument("[id]", "only for this record", positiveInteger)
    .option("--after <id>", "go on after this entry", positiveInteger)
    .option("--limit <count>", "the most entries to show", positiveInteger, 50)
    .action(deferred(reading, "log"));
}
