import { isWebAddress } from "../../../engine/web/address.ts";

export interface ProviderOptions {
  url?: string;
  language?: string;
}

/** Makes the addresses of one endpoint. `base` may name the endpoint itself, or the service that has it at `path`. */
export function endpoint(base: string, path: string): (query: Record<string, string | number | undefined>) => string {
  if (!isWebAddress(base)) throw new Error('the option "url" must be a web address, such as https://search.example');
  const url = new URL(base);
  if (url.username || url.password)
    throw new Error('the option "url" must hold no password; send it in an Authorization <header> of <request>');
  const folder = url.pathname.replace(/\/$/, "");
  url.pathname = folder.endsWith(path) ? folder : folder + path;
  return (query) => {
    const address = new URL(url);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) address.searchParams.set(name, String(value));
    return address.href;
  };
}

/** Gives nothing for an answer that is no JSON object, such as a web page. */
export function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
