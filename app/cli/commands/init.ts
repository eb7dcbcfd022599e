import type { Command } from "commander";

export function addInitCommands(program: Command): void {
  void program;
}
