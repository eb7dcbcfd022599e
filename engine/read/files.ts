import type { Column } from "../../rdf/plan.ts";
import { type RecordPayload, rowsIn } from "../records/record-view.ts";
import type { PlacedRow } from "../records/rows.ts";
import { asList } from "../values.ts";
import { assetsIn } from "../web/assets.ts";
import type { Topology } from "./topology.ts";

interface Wanted {
  row: PlacedRow;
  column: Column;
  urls: string[];
}

/** The files and assets that a record needs. */
export function downloadsOf(topology: Topology, payload: RecordPayload): Wanted[] {
  return rowsIn(payload).flatMap((row) =>
    topology.filter(row.filter).columns.flatMap((column) => {
      if (column.type !== "file" && !column.assets) return [];
      const values = asList(row.values[column.id]).map(String);
      const urls = [...new Set(column.assets ? values.flatMap(assetsIn) : values)];
      return urls.length > 0 ? { row, column, urls } : [];
    }),
  );
}

export function firstDownload(topology: Topology, payload: RecordPayload): string | undefined {
  return topology.hasDownloads ? downloadsOf(topology, payload)[0]?.urls[0] : undefined;
}
