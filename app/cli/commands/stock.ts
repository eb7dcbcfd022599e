import type { Command } from "commander";

export function addStockCommands(program: Command, extract: Command): void {
  void [program, extract];
}
