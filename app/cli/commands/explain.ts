import type { Command } from "commander";

export function addExplainCommands(program: Command): void {
  void program;
}
