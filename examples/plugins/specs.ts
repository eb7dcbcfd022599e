import { type FilterInput, FilterThread, type Row } from "sluicebox";

/** Reads a table of specifications: "Weight | 0.6 kg" becomes a property, an amount and a unit. */
export default class Specs extends FilterThread {
  static override keys = ["property", "amount", "unit"];
  static override types = { amount: "number" } as const;

  *run({ $ }: FilterInput): Iterable<Row> {
    for (const line of $(this.options.table ?? "table").find("tr")) {
      const [amount, unit] = $(line).find("td").text().split(" ");
      yield { property: $(line).find("th").text().toLowerCase(), amount: Number(amount), unit };
    }
  }
}
