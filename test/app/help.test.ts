import { expect, test } from "vitest";
import { createProgram } from "../../app/cli/program.ts";

const commandsUnder = (command, name) => [
  [name, command],
  ...command
    .createHelp()
    .visibleCommands(command)
    .filter((child) => child.name() !== "help")
    .flatMap((child) => commandsUnder(child, `${name} ${child.name()}`)),
];

test.each(commandsUnder(createProgram(), "sluice"))("%s --help has an example", (name, command) => {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help).toMatch(new RegExp(`Usage: ${name}[^]*Examples?:[^]*${name}`));
});

test("the front page has each command in a group, and on one line", () => {
  const help = createProgram().helpInformation();
  expect(help).not.toMatch(/^Commands:|^ {3}/m);
  expect(help).toMatch(/Write rules:\n +init /);
});
