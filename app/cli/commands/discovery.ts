import { type Command, Option } from "commander";
import type { LibraryKind } from "../../../services/discovery/entries.ts";
import type { LibraryOptions as Options } from "../discovery/libraries.ts";
import { deferred } from "../deferred.ts";
import { examples, positiveInteger, repeated, stateOption } from "../options.ts";

const libraries = () => import("../discovery/libraries.ts");

export function addDiscoveryCommands(program: Command): void {
  program
    .command("discover")
    .description("collect and index articles about keywords, through a search engine or by a focused crawl")
    .argument("[keyword...]", "quote one that has several words")
    .option("--library <name>", "also the keywords of this library")
    .addOption(
      new Option("--from <url>", "crawl from this address, best links first, instead of searching; repeatable")
        .argParser(repeated)
        .conflicts(["provider", "providerUrl"]),
    )
    .option("--provider <name>", "searxng, brave, index or a plug-in (default: by SEARXNG_URL or BRAVE_API_KEY)")
    .option("--provider-url <url>", "where the provider is")
    .option("--count <number>", "results for each keyword (default: 20), or pages of a crawl (100)", positiveInteger)
    .option("--allow <host>", "a private host:port that results may lie on; repeatable", repeated)
    .option("--name <id>", "the task's id, which is also the articles' source in the index")
    .option("--save <file>", "keep the task as a rule file")
    .option("--out <file>", "also write the articles: .jsonl, .json, .csv, .xlsx, or - for standard output")
    .addOption(stateOption())
    .addHelpText(
      "after",
      examples(
        'sluice discover "solar power" 光伏 --provider-url https://searx.example',
        "sluice discover replication --from https://www.postgresql.org/docs/15/ --save replication.xml",
      ),
    )
    .action(deferred(() => import("../discovery/discover.ts"), "discover"));

  addLibraryCommands(program, "keywords", "keywords", 'solar "solar power" 光伏')
    .command("draw")
    .description("print the keywords of articles and forum threads")
    .argument("<page...>", "addresses or files")
    .option("--into <library>", "also add them to this library")
    .option("--json", "print a JSON array, with the number of pages that gave each")
    .addOption(stateOption())
    .addHelpText("after", examples("sluice keywords draw https://forum.example/thread/42 --into solar"))
    .action(deferred(libraries, "draw"));
  addLibraryCommands(program, "urls", "addresses", "solar https://news.example/energy/");
}

function addLibraryCommands(program: Command, kind: LibraryKind, entries: string, addition: string): Command {
  const parent = program
    .command(kind)
    .description(`keep named lists of ${entries}, which a filter reads with in="${kind}:NAME"`)
    .addHelpText("after", examples(`sluice ${kind} add ${addition}`, `sluice ${kind} list`));
  const command = (name: string, description: string, example: string): Command =>
    parent
      .command(name)
      .description(description)
      .argument(name === "list" ? "[library]" : "<library>", "the library's name")
      .addOption(stateOption())
      .addHelpText("after", examples(`sluice ${kind} ${name} ${example}`));

  command("list", `print the libraries, or the ${entries} of one`, "solar")
    .option("--json", "print a JSON array")
    .action(async (name: string | undefined, options: Options) => (await libraries()).list(kind, name, options));
  command("add", `add ${entries}, less any duplicates; a new library is created`, addition)
    .argument("<entry...>", `the ${entries}`)
    .action(async (name: string, values: string[], options: Options) =>
      (await libraries()).add({ kind, name }, values, options),
    );
  command("remove", `remove ${entries}`, addition)
    .argument("<entry...>", `the ${entries}`)
    .action(async (name: string, values: string[], options: Options) =>
      (await libraries()).remove({ kind, name }, values, options),
    );
  command("delete", "delete a whole library", "solar").action(async (name: string, options: Options) =>
    (await libraries()).deleteLibrary({ kind, name }, options),
  );
  command("import", `add the ${entries} of files`, "solar list.csv")
    .argument("<file...>", "text with one a line, CSV, .xlsx, or - for standard input")
    .option("--column <name>", "the column's header, or its number in a table that has none")
    .action(async (name: string, files: string[], options: Options) =>
      (await libraries()).importFiles({ kind, name }, files, options),
    );
  command("export", "write a library to a file", "solar --out solar.csv")
    .option("--out <file>", "a .txt, .csv or .xlsx file, or - for standard output", "-")
    .action(async (name: string, options: Options) => (await libraries()).exportFile({ kind, name }, options));
  return parent;
}
