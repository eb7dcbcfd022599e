import { useEffect, useState } from "preact/hooks";

export type Query = Record<string, string | number | boolean | string[] | null | undefined>;

/** Where in the console the user is. It all lies after the `#`, so every screen can be bookmarked. */
export interface Place {
  segments: string[];
  query: URLSearchParams;
}

/** Leaves out what is empty, and repeats a name for each value of a list. */
export function queryString(query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((one) => (one === "" ? [] : [[name, String(one)]])),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : "";
}

export function href(segments: (string | number)[], query?: Query): string {
  return `#/${segments.map(encodeURIComponent).join("/")}${queryString(query)}`;
}

export function go(address: string, { replace = false } = {}): void {
  if (replace) location.replace(address);
  else location.hash = address;
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function currentPlace(): Place {
  const [, path = "", query = ""] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { segments: path.split("/").filter(Boolean).map(decode), query: new URLSearchParams(query) };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const update = (): void => setPlace(currentPlace());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return place;
}
