import type { Command } from "commander";
import { examples } from "./options.ts";

/** The front page of the help: the commands in the order in which they are needed, each in a line. */
const OVERVIEW = {
  "Write rules:": {
    init: "write a rule for a list page",
    check: "validate rules, and describe them",
    test: "try a rule, and explain what matches nothing",
    repair: "mend a rule whose site has changed",
  },
  "Collect:": {
    run: "run rules now",
    runs: "show past runs, and what failed",
    retry: "take up only the failures of the last run",
    review: "edit, approve and reject records that wait",
    export: "write a task's records to a file",
    changes: "write what is new, changed or missing",
    forget: "delete a task's state, and leave its tables",
    extract: "read a page's content, events or stock comments, with no rule",
  },
  "Search and discover:": {
    search: "search what was collected",
    index: "fill and look after the search index",
    discover: "collect articles about keywords",
    keywords: "keep lists of keywords",
    urls: "keep lists of addresses",
    lexicon: "extend the word lists for stock comments",
  },
  "Run unattended:": {
    serve: "run rules on schedule, with a console and an API",
    users: "manage the server's users and tokens",
    cluster: "show a cluster's members and leader",
    media: "convert audio and video for the console",
  },
};

const FIRST_STEPS = [
  "sluice init https://example.com/news/ --out rules/news.xml",
  "sluice test rules/news.xml",
  "sluice run rules/news.xml --out news.xlsx",
  "sluice serve rules",
];

export function arrangeHelp(program: Command): void {
  const lines = Object.entries(OVERVIEW).flatMap(([heading, group]) =>
    Object.entries(group).map(([name, summary]) => ({ heading, name, summary })),
  );
  const placeOf = (command: Command): number => lines.findIndex(({ name }) => name === command.name());
  for (const command of program.commands) {
    const line = lines[placeOf(command)];
    if (line) command.helpGroup(line.heading).summary(line.summary);
  }
  // Commander has no other way to order the groups.
  (program.commands as Command[]).sort((a, b) => placeOf(a) - placeOf(b));
  program
    .commandsGroup("Help:")
    .helpCommand("help [command]", "show a command's options, as sluice COMMAND --help does");
  program
    .configureHelp({ ...program.configureHelp(), subcommandTerm: (command) => command.name() })
    .addHelpText("after", examples(...FIRST_STEPS));
}
