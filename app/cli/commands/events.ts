import type { Command } from "commander";
import { examples, rowsOutOption } from "../options.ts";

export function addEventsCommand(extract: Command): void {
  extract
    .command("events")
    .description("print the events on list and detail pages, as JSON Lines")
    .argument("[page...]", "files or addresses")
    .option("--batch <file>", 'JSON Lines with "page" (a path), and optionally "url" and "today"')
    .option("--venues <file>", "known venues, one a line")
    .option("--keywords <words>", "words that event names contain, separated by commas")
    .option("--known <file>", 'known events to take seeds from: CSV or JSON Lines with "name" and "place"')
    .addOption(rowsOutOption())
    .addHelpText("after", examples("sluice extract events https://theatre.example/programme"))
    .action(async (pages: string[], flags: Record<string, string>) =>
      (await import("../extract-pages.ts")).extractPages("events", pages, flags),
    );
}
