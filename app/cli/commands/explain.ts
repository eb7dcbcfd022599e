import type { Command } from "commander";

export function addExplainCommands(program: Command): void {
  // How the server starts the processes in which it tries rules.
  program
    .command("operations", { hidden: true })
    .action(async () => (await import("../../operations.ts")).performOperations());
}
