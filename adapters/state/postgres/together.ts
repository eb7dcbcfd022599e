import pg from "pg";
import { IN_INDEX_ORDER } from "./bands.ts";
import { batched } from "./batched.ts";
import type { Sql } from "./connection.ts";

/** Sends pg-boss's fetches of one moment in one round trip and one transaction. The first is given the rows of all. */
export function together(sql: Sql): Sql {
  const send = batched((texts: string[]) => sql.all(IN_INDEX_ORDER + texts.join(";")));
  return {
    async all<Row>(text: string, values: unknown[] = []): Promise<Row[]> {
      const literal = (_: string, place: string): string => pg.escapeLiteral(String(values[Number(place) - 1]));
      return (await send(text.replace(/\$(\d+)/g, literal))).splice(0) as Row[];
    },
  };
}
