import { Argument, type Command, Option } from "commander";
import { ROLES } from "../../../services/users/roles.ts";
import { deferred } from "../deferred.ts";
import { examples, positiveInteger, stateOption } from "../options.ts";
import type * as Actions from "../service/users.ts";

export function addUsersCommands(program: Command): void {
  const users = program
    .command("users")
    .description("manage the server's users and tokens, whether or not it is running")
    .addHelpText("after", examples("sluice users add ann --role admin", "sluice users passwd ann"));
  const command = (name: keyof typeof Actions, description: string, ...lines: string[]): Command =>
    users
      .command(name)
      .description(description)
      .addOption(stateOption())
      .addHelpText("after", examples(...lines.map((line) => `sluice users ${name} ${line}`)))
      .action(deferred(() => import("../service/users.ts"), name));
  const name = (): Argument => new Argument("<name>", "the user's name");

  command("add", "add a user; the password is asked for, or read from standard input", "ann --role editor")
    .addArgument(name())
    .addOption(new Option("--role <role>", "default: admin for the first user, then reader").choices(ROLES));
  command("list", "list the users and their tokens", "--json").option("--json", "print a JSON array");
  command("passwd", "set a password, which also ends the user's sessions and lifts a lock", "ann").addArgument(name());
  command("role", "change a user's role", "ann admin")
    .addArgument(name())
    .addArgument(new Argument("<role>", "the new role").choices(ROLES));
  command("remove", "remove a user, with their tokens and subscriptions", "ann").addArgument(name());
  command("token", "print a new token for the API, or revoke one", "ann --label prometheus --role reader")
    .addArgument(name())
    .option("--label <text>", "what it is for", "command line")
    .addOption(new Option("--role <role>", "a lesser role than the user's").choices(ROLES))
    .option("--days <count>", "how long it lasts (default: until it is revoked)", positiveInteger)
    .addOption(new Option("--revoke <id>", "revoke this token instead").conflicts(["role", "days", "label"]));
}
