import type { Command } from "commander";

export function addReviewCommands(program: Command): void {
  void program;
}
