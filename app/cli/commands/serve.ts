import { type Command, InvalidArgumentError, Option } from "commander";
import type { ServeOptions } from "../../server/serve.ts";
import { examples, stateOption } from "../options.ts";
import { addClusterOptions } from "./cluster.ts";

export function addServeCommands(program: Command): void {
  const command = program
    .command("serve")
    .description("run the tasks of a folder on their schedules, and serve the console and the HTTP API")
    .argument("<dir>", "the folder of rule files")
    .option("--port <number>", "the port to listen on; 0 takes any free one", port, 7700)
    .option("--host <address>", "the address to listen on; 0.0.0.0 is every one", "127.0.0.1")
    .addOption(stateOption())
    .option("--public-url <url>", "an address under which others reach the server; repeatable", publicUrls)
    .option("--trust-proxy <addresses>", "believe X-Forwarded-For from these addresses or ranges, split by commas")
    .addOption(
      new Option("--log-level <level>", "the least that is logged")
        .choices(["debug", "info", "warn", "error"])
        .default("info"),
    )
    .addHelpText(
      "after",
      examples("sluice serve rules/", "sluice serve rules/ --public-url https://sluice.example.com --trust-proxy ::1"),
    )
    .action(async (folder: string, options: ServeOptions) =>
      (await import("../../server/serve.ts")).serve(folder, options),
    );
  addClusterOptions(command);
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Write a number from 0 to 65535.");
  return Number(text);
}

function publicUrls(text: string, earlier: URL[] = []): URL[] {
  if (!/^https?:\/\/[^/?#@]+\/?$/i.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError("Write a scheme and a host with no path, such as https://sluice.example.com.");
  return [...earlier, new URL(text)];
}
