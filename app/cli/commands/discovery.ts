import type { Command } from "commander";

export function addDiscoveryCommands(program: Command): void {
  void program;
}
