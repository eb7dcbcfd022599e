import type { Command } from "commander";

export function addSearchCommands(program: Command): void {
  void program;
}
