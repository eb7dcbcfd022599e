import { encodeText } from "./charset.ts";

const NON_ASCII = /[^\0-\x7f]+/g;

export function isWebAddress(text: string): boolean {
  return text.length < 16_384 && /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
}

export function percentEncode(bytes: Buffer): string {
  return bytes
    .toString("latin1")
    .replace(/[^\w*.-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
}

/** Escapes the characters outside ASCII, and leaves what is already escaped as it is. */
export function encodeForeign(text: string, charset: string | undefined): string {
  return text.replace(NON_ASCII, (run) => percentEncode(encodeText(run, charset)));
}

export function encodeForm(fields: [string, string][], charset: string | undefined): string {
  const encode = (text: string): string => percentEncode(encodeText(text, charset)).replaceAll("%20", "+");
  return fields.map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&");
}

/** Resolves a link as a browser does: the path in UTF-8, the query in the page's charset. Only http(s) counts. */
export function resolveAddress(link: string, base: string | undefined, charset?: string): string | null {
  const encoded =
    charset && charset !== "utf-8"
      ? link.replace(/^([^?#]*\?)([^#]*)/, (_, path: string, query: string) => path + encodeForeign(query, charset))
      : link;
  try {
    const { protocol, href } = new URL(encoded, base || undefined);
    return protocol === "http:" || protocol === "https:" ? href : null;
  } catch {
    return null;
  }
}

export function withoutFragment(url: string): string {
  const hash = url.indexOf("#");
  return hash < 0 ? url : url.slice(0, hash);
}

/** Keeps a fragment only if it is a route, `#/…` or `#!…`, to which a script gives a page of its own. */
export function withRouteOnly(url: string): string {
  return /^[^#]*#(?:!\/?|\/)[^/]/.test(url) ? url : withoutFragment(url);
}

/** The host with its port, or "" for a local file. */
export function hostOf(url: string): string {
  return /^https?:\/\/(?:[^/?#]*@)?([^/?#]*)/i.exec(url)?.[1]?.toLowerCase() ?? "";
}

/** A filled-in form, as a browser would submit it. */
export interface FormSubmission {
  method: "GET" | "POST";
  url: string;
  fields: [name: string, value: string][];
  charset: string;
}

/** Sets fields of a form, adding those that it lacks. */
export function fillForm(form: FormSubmission, values: [string, string][]): FormSubmission {
  const given = new Set(values.map(([name]) => name));
  return { ...form, fields: [...form.fields.filter(([name]) => !given.has(name)), ...values] };
}
