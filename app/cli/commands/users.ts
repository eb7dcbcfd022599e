import type { Command } from "commander";

export function addUsersCommands(program: Command): void {
  void program;
}
