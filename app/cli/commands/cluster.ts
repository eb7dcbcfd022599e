import type { Command } from "commander";

export function addClusterCommands(program: Command): void {
  void program;
}
