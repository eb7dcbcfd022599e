import type { Command } from "commander";

export function addMediaCommands(program: Command): void {
  void program;
}
