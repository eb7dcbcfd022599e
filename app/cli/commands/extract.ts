import { type Command, Option } from "commander";
import { deferred } from "../deferred.ts";
import { examples, positiveInteger, rowsOutOption } from "../options.ts";

/** The classes that take no options. */
const PAGE_CLASSES = [
  {
    name: "content",
    prints: "the kind and the main content of any page",
    example: "https://shop.example/products/kettle",
  },
  {
    name: "article",
    prints: "the title, body, author, source, date and keywords of articles",
    example: "https://news.example/2026/0301/story.html",
  },
  { name: "posts", prints: "the posts of forum threads", example: "https://forum.example/threads/42 --out posts.csv" },
];

function withLists(command: Command): Command {
  return command
    .option("--features <file>", "more feature terms")
    .option("--combinations <file>", "more combinations")
    .option("--advice <file>", "more advice terms")
    .option("--grammar <file>", "changes to the lists of words around terms, such as negations")
    .option("--shares <file>", "more shares: a CSV file with the columns code and name")
    .option("--replace <lists>", "use only your file for these lists, as in advice,shares");
}

export function addExtractCommands(program: Command): void {
  const extract = program
    .command("extract")
    .description("run a built-in filter class directly, without a rule file")
    .addHelpText("after", examples("sluice extract article story.html"));
  for (const { name, prints, example } of PAGE_CLASSES)
    extract
      .command(name)
      .description(`print ${prints}, as JSON Lines`)
      .argument("[page...]", "files or addresses")
      .option("--batch <file>", 'JSON Lines with "page" (a path), and optionally "url" and "charset"')
      .addOption(rowsOutOption())
      .addHelpText("after", examples(`sluice extract ${name} ${example}`))
      .action(deferred(() => import("../extract/pages.ts"), "extractPages"));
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
    .action(deferred(() => import("../extract/pages.ts"), "extractPages"));
  const stock = extract
    .command("stock")
    .description("read Chinese stock comments, and print a JSON line for each stock commented on")
    .argument("[input...]", "comments, files or addresses; - reads a comment a line from standard input")
    .option("--text <comment...>", "comments, even if they look like the names of files")
    .option("--batch <file>", 'JSON Lines with "id" and "text"; prints one line for each, about its first stock')
    .addOption(rowsOutOption());
  withLists(stock)
    .addHelpText(
      "after",
      examples(
        'sluice extract stock "600519放量突破年线，可逢低吸纳"',
        "sluice extract stock comments.html --out comments.xlsx",
      ),
    )
    .action(deferred(() => import("../extract/stock.ts"), "extractStock"));
  addLexiconCommands(program);
}

function addLexiconCommands(program: Command): void {
  const mineExample = examples("sluice lexicon mine comments.txt --lexicon advice > proposed.txt");
  const mine = program
    .command("lexicon")
    .description("work on the lexicons of the stock class")
    .addHelpText("after", mineExample)
    .command("mine")
    .description("propose terms that the lexicons lack, best first, for you to accept")
    .argument("<file>", "raw comments, one a line; - reads standard input")
    .addOption(
      new Option("--lexicon <name>", "propose only for this lexicon").choices(["features", "combinations", "advice"]),
    )
    .option("--limit <count>", "the most proposals for each lexicon", positiveInteger, 50)
    .option("--min-count <count>", "the fewest comments that must have a term", positiveInteger, 3)
    .option("--json", "print a JSON array");
  withLists(mine)
    .addHelpText("after", mineExample)
    .action(deferred(() => import("../extract/mine-lexicon.ts"), "mineLexicon"));
}
