import { Argument, type Command, Option } from "commander";
import { deferred } from "../deferred.ts";
import { examples, positiveInteger, repeated, stateOption } from "../options.ts";

const querying = () => import("../search/query.ts");
const indexing = () => import("../search/indexing.ts");
const administering = () => import("../search/administer.ts");

const choice = (flags: string, description: string, choices: string[]): Option =>
  new Option(flags, description).choices(choices).default(choices[0]);

export function addSearchCommands(program: Command): void {
  addSearchCommand(program);
  const index = program
    .command("index")
    .description("fill and look after the search index")
    .addHelpText("after", examples("sluice index add books.csv", "sluice index stats"));
  const command = (name: string, description: string, ...lines: string[]): Command =>
    index
      .command(name)
      .description(description)
      .addOption(stateOption())
      .addHelpText("after", examples(...lines.map((line) => `sluice index ${name} ${line}`.trimEnd())));

  command("add", "add documents, or replace those with the same ids", "books.jsonl", "reports/ --source archive")
    .argument(
      "<path...>",
      "JSON Lines, CSV, an XML catalogue, a document, a folder, or - for JSON Lines on standard input",
    )
    .option("--source <name>", "the source of documents that name none (default: the file's or folder's name)")
    .action(deferred(indexing, "add"));
  command("remove", "remove documents", "book-17", "--source archive")
    .argument("[id...]", "the documents' ids")
    .option("--source <name>", "all documents from this source")
    .action(deferred(indexing, "remove"));
  command("rebuild", "analyse all documents again and compact the index; searches go on meanwhile", "").action(
    deferred(indexing, "rebuild"),
  );
  command("stats", "count the documents, by kind and by source", "--json")
    .option("--json", "print a JSON object")
    .action(deferred(indexing, "stats"));

  for (const [list, description, example] of [
    ["blocked", "the words that refuse a query", "赌博 casino"],
    ["dictionary", "your own words, which are suggested and never split or corrected", "云原生"],
    ["synonyms", "the groups of words that find each other", '"电脑, 计算机, computer"'],
  ] as const)
    command(list, `list, add or remove ${description}`, example, `--remove ${example}`)
      .argument("[entry...]", "what to add; with none, the list is printed")
      .option("--file <file>", "also the entries of this file, one a line")
      .option("--remove", "remove the entries instead")
      .option("--json", "print the list as a JSON array")
      .action(deferred(administering, "editList"));
  command("weight", "list the weights, or set one", "field title 5", "source archive 0.5")
    .addArgument(new Argument("[of]", "what has the weight").choices(["field", "source", "document"]))
    .argument("[name]", "the field's or source's name, or the document's id")
    .argument("[weight]", "above 0 and at most 1000")
    .option("--json", "print the weights as a JSON object")
    .action(deferred(administering, "weight"));
  command("click", "record that a hit was chosen, which raises it for that query", "软件包 book-17")
    .argument("<query>", "the query as it was typed")
    .argument("<id>", "the document's id")
    .action(deferred(administering, "click"));
  command("log", "show the commonest queries, turn the log of queries and clicks on or off, or clear it", "", "off")
    .addArgument(new Argument("[action]", "what to do").choices(["show", "on", "off", "clear"]).default("show"))
    .option("--limit <count>", "the most queries to show", positiveInteger, 50)
    .option("--json", "print a JSON array")
    .action(deferred(administering, "log"));
}

function addSearchCommand(program: Command): void {
  program
    .command("search")
    .description("search the index")
    .argument("[query...]", "words, or an expression")
    // So that -word needs no quoting. A mistyped --option is still refused.
    .allowUnknownOption()
    .addOption(stateOption())
    .addOption(choice("--mode <mode>", "match any word, all words, or the exact phrase", ["broad", "all", "exact"]))
    .addOption(choice("--scope <scope>", "search the full text, or all but the body", ["full", "metadata"]))
    .option("--plain", "take nothing in the query as syntax")
    .option("--within <query>", "only among the results of this query; repeatable", repeated)
    .option("--kind <kind>", "only documents of this kind; repeatable", repeated)
    .option("--source <name>", "only documents from this source; repeatable", repeated)
    .option("--date <range>", "only documents of this period, such as 2026 or 2026-01..2026-03")
    .addOption(choice("--sort <order>", "best, newest or oldest first", ["relevance", "date", "oldest"]))
    .option("--page <number>", "the page of hits", positiveInteger, 1)
    .option("--limit <count>", "hits on a page", positiveInteger, 10)
    .option("--facets", "also count the hits by kind, source and month")
    .option("--related", "also show related searches")
    .addOption(new Option("--suggest", "complete the query instead of running it").conflicts("batch"))
    .option("--no-rewrite", "neither convert pinyin nor correct spelling")
    .option("--no-log", "keep this query out of the log")
    .option("--json", "print a JSON object")
    .option("--batch <file>", 'read {"id", "q"} lines of plain words, and print {"id", "hits"} lines')
    .addHelpText(
      "after",
      examples(
        'sluice search "软件包 -内核"',
        'sluice search "title:apt date:2026" --json',
        "sluice search --suggest ruanj",
      ),
    )
    .action(deferred(querying, "search"));
}
