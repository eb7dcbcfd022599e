import type { VNode } from "preact";
import type { Place } from "../lib/location.ts";
import { Bench } from "./bench.tsx";
import { Start } from "./start.tsx";

export default function Workbench({ segments, query }: Place): VNode {
  const [file, url] = [query.get("file"), query.get("url") ?? ""];
  return segments[1] === "edit" && file ? <Bench key={file} file={file} /> : <Start key={url} url={url} />;
}
