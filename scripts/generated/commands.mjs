// The page of commands, from what `sluice COMMAND --help` prints.
import { paragraphs, sentence, table } from "./markdown.mjs";

const INTRODUCTION = `# Commands

This page lists every command of \`sluice\` with its options, as \`sluice COMMAND --help\` does.
[Runs and the state](state.md) explains a run's summary, the state folder and the exit statuses.

- Standard output carries data only. Progress, warnings and summaries go to standard error.
- \`--json\` prints one JSON value on one line, or one line for each task. A list is an array, except that a command with
  \`--after\` prints \`{"items", "next"}\`, as [the HTTP API](api.md#conventions) does.
- \`-\` in place of a list to read means standard input, and \`--out -\` means standard output.
- An error is printed without a stack trace, unless you set \`SLUICE_DEBUG=1\`.`;

function examplesOf(command) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return Array.from(help.matchAll(/^ +(?:\$ )?(\S.*\| )?(sluice .*)/gm), ([line]) => line.trim()).join("\n");
}

function sectionsOf(command, name, level) {
  const help = command.createHelp();
  const examples = command.commands.length === 0 && examplesOf(command);
  const rows = [
    ...command.registeredArguments.map((argument) => [argument.name(), help.argumentDescription(argument)]),
    ...command.options.map((option) => [option.flags, help.optionDescription(option)]),
  ];
  return [
    paragraphs(
      `${"#".repeat(level)} \`${name}\``,
      sentence(command.description()),
      command.commands.length === 0 && `Usage: \`${name} ${command.usage()}\``,
      table(
        ["Argument or option", "Meaning"],
        rows.map(([term, meaning]) => [`\`${term}\``, sentence(meaning)]),
      ),
      examples && `\`\`\`sh\n${examples}\n\`\`\``,
    ),
    ...command.commands.flatMap((child) => sectionsOf(child, `${name} ${child.name()}`, level + 1)),
  ];
}

export function commandsPage({ commands }) {
  const overview = commands.map((command) => [
    `[\`${command.name()}\`](#sluice-${command.name()})`,
    sentence(command.summary() || command.description()),
  ]);
  return paragraphs(
    INTRODUCTION,
    table(["Command", "Purpose"], overview),
    ...commands.flatMap((command) => sectionsOf(command, `sluice ${command.name()}`, 2)),
  );
}
