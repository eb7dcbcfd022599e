import type { Command } from "commander";
import { examples, rowsOutOption } from "../options.ts";

export function addArticleCommand(extract: Command): void {
  extract
    .command("article")
    .description("print the title, body, author, source, date and keywords of articles, as JSON Lines")
    .argument("[page...]", "files or addresses")
    .option("--batch <file>", 'JSON Lines with "page" (a path), and optionally "url" and "charset"')
    .addOption(rowsOutOption())
    .addHelpText("after", examples("sluice extract article https://news.example/2026/0301/story.html"))
    .action(async (pages: string[], flags: Record<string, string>) =>
      (await import("../extract-pages.ts")).extractPages("article", pages, flags),
    );
}
